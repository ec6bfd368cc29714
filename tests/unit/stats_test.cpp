#include <gtest/gtest.h>

#include <array>
#include <cmath>

#include "stats/cluster.h"
#include "stats/descriptive.h"
#include "stats/estimate.h"
#include "stats/fisher.h"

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

TEST(Fisher, GivesTheChanceOfTheLadysEightCupsOfTea) {
  EXPECT_NEAR(fisher_tail(4, 4, 0, 4), 1.0 / 70, 1e-12);
  EXPECT_NEAR(fisher_tail(3, 4, 1, 4), 17.0 / 70, 1e-12);
  EXPECT_NEAR(fisher_tail(0, 4, 4, 4), 1, 1e-12);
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

}  // namespace
}  // namespace kernelgate
