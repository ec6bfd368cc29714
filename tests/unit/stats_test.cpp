#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <array>
#include <cmath>

#include "gate/decide/bettor.h"
#include "stats/cluster.h"
#include "stats/descriptive.h"
#include "stats/estimate.h"

namespace kernelgate {
namespace {

constexpr std::array<double, 10> kValuesWithOutlier{2, 4, 4, 4, 5, 5, 7, 9, 100, 0};

TEST(Stats, TheMedianOfAnEvenCountLiesBetweenTheMiddleValues) {
  EXPECT_DOUBLE_EQ(median(kValuesWithOutlier), 4.5);
}

TEST(Stats, TheDeviationIsThatOfASample) {
  EXPECT_NEAR(deviation(kValuesWithOutlier), 30.3168, 1e-4);
}

TEST(Estimate, TheTrimmedMeanLeavesOutAFifthAtEachEnd) {
  EXPECT_NEAR(trimmed_mean(kValuesWithOutlier).value, 29.0 / 6, 1e-12);
}

TEST(Estimate, TheMarginFollowsStudentsT) {
  EXPECT_NEAR((Estimate{.error = 2, .freedom = 4}).margin(0.025), 2 * 2.7764, 1e-3);
}

TEST(Estimate, TheMarginOfAnUnknownErrorIsInfinite) {
  EXPECT_TRUE(std::isinf(Estimate{}.margin(0.025)));
}

TEST(Estimate, ADifferenceHasWelchsDegreesOfFreedom) {
  const Estimate each{.error = 1, .freedom = 4};
  EXPECT_NEAR(difference(each, each).freedom, 8, 1e-12);
}

TEST(Cluster, IsTheLowestClusterEvenIfMostAreDisturbed) {
  const Cluster cluster =
      fastest_cluster(std::vector{0.5, 0.002, 1.3, 0.09, 0.0, 0.7, 0.004}, 0.045);
  EXPECT_EQ(cluster.kept, 3);
  EXPECT_NEAR(cluster.mean, 0.002, 1e-12);
}

TEST(Cluster, PassesOverOneFlukeAmongMany) {
  std::vector costs(10, 1.0);
  costs[3] = 0.5;
  EXPECT_EQ(fastest_cluster(costs, 0.045).mean, 1);
}

// Whatever the two costs of each pair are, a coin decides which side gets which. So going through
// every outcome of the coins gives the exact chance of a false alarm.
RC_GTEST_PROP(Bets, WinRarelyWhateverTheNoise, ()) {
  constexpr unsigned kRounds = 7;
  constexpr double kWinnings = 16;
  const auto costs =
      *rc::gen::container<std::vector<int>>(size_t{2} * kRounds, rc::gen::element(0, 1, 6, 7, 30));
  unsigned wins = 0;
  for (unsigned coins = 0; coins < 1U << kRounds; ++coins) {
    Pairs pairs{.limit = 0.03};
    for (unsigned round = 0; round < kRounds; ++round) {
      const unsigned coin = (coins >> round) & 1U;
      pairs.now.push_back(costs[2 * round + coin] / 100.0);
      pairs.witness.push_back(costs[2 * round + 1 - coin] / 100.0);
    }
    wins += winnings({&pairs, 1}) >= kWinnings ? 1 : 0;
  }
  RC_ASSERT(wins <= (1U << kRounds) / kWinnings);
}

TEST(Bets, NearlyDoubleEachRoundOnASteadySlowdown) {
  const Pairs pairs{std::vector(8, 0.06), std::vector(8, 0.0), 0.03};
  EXPECT_GT(winnings({&pairs, 1}), 115);
}

}  // namespace
}  // namespace kernelgate
