// The error rates that the README states. bench/simulate gives the whole table.

#include "simulation.h"

#include <gtest/gtest.h>

namespace kernelgate {
namespace {

/// These are the very jobs behind the README's figures for the calm runner.
TEST(SimulatedGate, OnACalmRunnerDoesAsTheReadmeSays) {
  const Score score =
      score_gate(*std::ranges::find(worlds(), "calm", &World::name), Witness::Base, 1000, 1);
  EXPECT_EQ(score.false_reds, 0);
  EXPECT_GE(score.caught, score.regressions - 1);
  EXPECT_EQ(score.inconclusive, 0);
  EXPECT_LT(score.executions_per_workload(), 1.115);
  EXPECT_LT(score.culprit_executions, 9.55 * score.regressions);
}

TEST(SimulatedGate, WithABaseIsFalselyRedInAtMostOneJobOfAHundred) {
  int jobs = 0;
  int false_reds = 0;
  for (const World& world : worlds()) {
    const Score score = score_gate(world, Witness::Base, 60, 2);
    EXPECT_LE(score.false_reds, 2) << world.name;
    jobs += score.jobs;
    false_reds += score.false_reds;
  }
  EXPECT_LE(false_reds, 0.01 * jobs);
}

TEST(SimulatedGate, WithNoWitnessKeepsItsFalseAlarmRateOnACalmRunner) {
  const Score score =
      score_gate(*std::ranges::find(worlds(), "calm", &World::name), Witness::None, 1000, 1);
  EXPECT_LE(score.false_reds, 0.005 * score.jobs);
  // One workload in ten drifts by so much from day to day that only a base can convict it.
  EXPECT_GE(score.caught, 0.9 * score.regressions);
  EXPECT_LE(score.waved_through, 0.02 * score.regressions);
}

TEST(SimulatedGate, CatchesNearlyEveryRegressionOnADisturbedRunner) {
  for (const std::string name :
       {"burst", "clock-capped", "disturbed-baseline", "autotuning", "kernels"}) {
    for (const Witness witness : {Witness::Base, Witness::Control}) {
      SCOPED_TRACE(name + " beside the " + name_of(witness));
      const Score score =
          score_gate(*std::ranges::find(worlds(), name, &World::name), witness, 40, 7);
      EXPECT_GE(score.caught, 17);
      EXPECT_LE(score.waved_through, 1);
      EXPECT_LE(score.inconclusive, 3);
    }
  }
}

}  // namespace
}  // namespace kernelgate
