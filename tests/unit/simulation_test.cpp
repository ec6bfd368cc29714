// The error rates that the README states. bench/simulate gives the whole table.

#include "simulation.h"

#include <gtest/gtest.h>

namespace kernelgate {
namespace {

/// These are the very jobs behind the README's figures for the calm runner.
TEST(SimulatedGate, OnACalmRunnerDoesAsTheReadmeSays) {
  const Score score =
      score_gate(*std::ranges::find(worlds(), "calm", &World::name), Witness::Base, 2000, 1);
  EXPECT_EQ(score.false_reds, 0);
  EXPECT_GE(score.caught, 0.996 * score.regressions);
  EXPECT_EQ(score.inconclusive, 0);
  EXPECT_LT(score.executions_per_workload(), 1.125);
}

/// The README's bound is for 2,000 jobs on each runner. Here it holds for a sample of them
/// together.
TEST(SimulatedGate, IsFalselyRedInAtMostTwoJobsOfAThousand) {
  int jobs = 0;
  int false_reds = 0;
  for (const World& world : worlds()) {
    for (const Witness witness : {Witness::Base, Witness::Control}) {
      const Score score = score_gate(world, witness, 60, 1);
      EXPECT_LE(score.false_reds, 1) << world.name << " beside the " << name_of(witness);
      jobs += score.jobs;
      false_reds += score.false_reds;
    }
  }
  EXPECT_LE(false_reds, 0.002 * jobs);
}

TEST(SimulatedGate, WithNoWitnessIsNeverFalselyRedOnACalmRunner) {
  const Score score =
      score_gate(*std::ranges::find(worlds(), "calm", &World::name), Witness::None, 200, 1);
  EXPECT_EQ(score.false_reds, 0);
  EXPECT_GE(score.caught, 0.95 * score.regressions);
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
