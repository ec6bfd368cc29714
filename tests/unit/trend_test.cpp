// Reading a timeline: its changes, which of them matter, and which run serves as a baseline.

#include "history/trend.h"

#include <gtest/gtest.h>

#include "history/alarms.h"
#include "history/baseline_choice.h"
#include "scripted_job.h"

namespace kernelgate {
namespace {

/// One run a day, of commits "0", "1", ..., with a little noise on the levels.
Timeline timeline_of(const std::vector<std::pair<int, double>>& levels,
                     const Metric& metric = {"rate"}) {
  Timeline timeline{.workload = {.id = "w"}, .series = {{metric}}};
  for (const auto& [days, level] : levels) {
    for (int i = 0; i < days; ++i) {
      const auto day = std::ssize(timeline.points);
      timeline.points.push_back(
          {.run = day, .commit = std::to_string(day), .date = day, .has_details = true});
      timeline.series[0].values.emplace_back(level * (1 + 1e-4 * static_cast<double>(day * 7 % 5)));
    }
  }
  return timeline;
}

std::vector<Change> changes_in(const Timeline& timeline, const TrendSettings& settings = {}) {
  return trend_of(timeline, timeline.series[0], Rules(), settings).changes;
}

TEST(Trend, PlacesAStepAtItsFirstRun) {
  const auto changes = changes_in(timeline_of({{20, 100}, {10, 90}}));
  ASSERT_EQ(changes.size(), 1);
  EXPECT_EQ(changes[0].commit, "20");
  EXPECT_NEAR(changes[0].change, -0.1, 1e-3);
}

TEST(Trend, TakesARisingTimeForASlowdown) {
  const auto changes = changes_in(timeline_of({{20, 8}, {10, 10}}, {"time", "s", Better::Lower}));
  EXPECT_NEAR(changes.at(0).change, -0.2, 1e-3);
}

TEST(Trend, MarksAStepThatWasTakenBack) {
  const auto changes = changes_in(timeline_of({{20, 100}, {10, 90}, {10, 100}}));
  EXPECT_TRUE(changes.at(0).undone);
  EXPECT_FALSE(changes.at(1).undone);
}

TEST(Trend, CallsAStepNewUntilEarlierRunsShowIt) {
  const Timeline timeline = timeline_of({{20, 100}, {10, 90}});
  EXPECT_TRUE(changes_in(timeline, {.new_from = 20}).at(0).is_new);
  EXPECT_FALSE(changes_in(timeline, {.new_from = 29}).at(0).is_new);
}

TEST(Trend, ShowsAClearLossAfterOneRunAndWithdrawsIt) {
  const auto latest = [](const Timeline& timeline) {
    return trend_of(timeline, timeline.series[0], Rules(), {}).unconfirmed;
  };
  const Change loss = latest(timeline_of({{20, 100}, {1, 50}})).value_or(Change{});
  EXPECT_EQ(loss.unconfirmed_runs, 1);
  EXPECT_EQ(loss.range, (std::array<std::string, 2>{"19", "20"}));
  EXPECT_FALSE(latest(timeline_of({{20, 100}, {1, 50}, {1, 100}})));
  EXPECT_FALSE(latest(timeline_of({{20, 100}, {1, 99}})));
  EXPECT_FALSE(latest(timeline_of({{10, 100}, {1, 50}, {10, 100}, {1, 50}})));
}

TEST(Trend, PlacesACliffInAYoungSeries) {
  Timeline measured = timeline_of({{2, 100}, {4, 50}});
  for (HistoryPoint& point : measured.points) point.executions = 3;
  const Change loss =
      trend_of(measured, measured.series[0], Rules(), {}).unconfirmed.value_or(Change{});
  EXPECT_EQ(loss.commit, "2");
  EXPECT_NEAR(loss.change, -0.5, 1e-3);
}

TEST(Trend, LeavesOutDisturbedRuns) {
  Timeline timeline = timeline_of({{20, 100}, {10, 90}});
  for (HistoryPoint& point : std::span(timeline.points).last(10)) point.disturbed = true;
  EXPECT_TRUE(changes_in(timeline).empty());
}

TEST(Trend, FindsDriftSinceAPin) {
  std::vector<std::pair<int, double>> levels;
  for (int day = 0; day < 60; ++day) levels.emplace_back(1, 100 - 0.2 * day);
  const auto changes = changes_in(timeline_of(levels), {.pin = Pin{"4", 4}});
  ASSERT_FALSE(changes.empty());
  EXPECT_EQ(changes.back().kind, ChangeKind::Drift);
  EXPECT_NEAR(changes.back().change, -0.11, 0.005);
}

const Policy kIgnoreCopy{.tolerances = {{.match = {.kernel = "copy"}, .ignore = true}}};

/// Recounts a history whose `copy` kernel doubles on day 20, and whose first run is pruned.
Timeline recounted(const Policy& policy) {
  Timeline timeline =
      timeline_of({{20, 100}, {10, 140}}, {std::string(kKernelTime), "ns", Better::Lower});
  recount_kernel_time(timeline, Rules(policy, {}, ""), [](const HistoryPoint& point) {
    const Sample typical = rate_sample(1, {{"gemm", 60}, {"copy", point.run < 20 ? 40 : 80}});
    return point.run == 0 ? std::nullopt : std::optional(Baseline{.typical = typical});
  });
  return timeline;
}

TEST(KernelTimeSeries, LeavesOutIgnoredKernels) {
  const Timeline timeline = recounted(kIgnoreCopy);
  EXPECT_EQ(timeline.series[0].values.front(), std::nullopt);
  EXPECT_EQ(timeline.series[0].values.back(), 60);
  EXPECT_TRUE(changes_in(timeline).empty());
}

TEST(KernelTimeSeries, KeepsPrunedRunsWhereNoIgnoredKernelRan) {
  const Policy policy{.tolerances = {{.match = {.kernel = "other"}, .ignore = true}}};
  EXPECT_EQ(recounted(policy).series[0].values.front(), 100);
}

const Change kSlowdown{.metric = {"rate"}, .change = -0.1};

TEST(Alarm, IsRaisedByASlowdownOnly) {
  EXPECT_TRUE(is_setback(kSlowdown, {"w"}, Rules()));
  EXPECT_FALSE(is_setback({.change = 0.1}, {"w"}, Rules()));
  EXPECT_FALSE(is_setback({.change = -0.004}, {"w"}, Rules()));
}

TEST(Alarm, IsNotRaisedByWhatDoesNotGate) {
  const Policy policy{.tolerances = {{.match = {.metric = "rate"}, .ignore = true}}};
  EXPECT_FALSE(is_setback(kSlowdown, {"w"}, Rules(policy, {}, "")));
  EXPECT_FALSE(is_setback(kSlowdown, {.id = "w", .gate = false}, Rules()));
  EXPECT_FALSE(is_setback(kSlowdown, {std::string(kControlId)}, Rules()));
}

TEST(Alarm, DatesAFailureByItsFirstRun) {
  Timeline timeline = timeline_of({{10, 100}});
  timeline.points[7].accuracy = Outcome::Inaccurate;
  timeline.points[8].outcome = Outcome::Error;
  timeline.points[9].accuracy = Outcome::Inaccurate;
  EXPECT_EQ(present_trouble(timeline, {}).value().point, 7);
  timeline.points[9].outcome = Outcome::Error;
  EXPECT_EQ(present_trouble(timeline, {}).value().point, 8);
}

TEST(Alarm, IsNotRaisedByARunnersFault) {
  Timeline timeline = timeline_of({{10, 100}});
  timeline.points[9].outcome = Outcome::Unavailable;
  EXPECT_FALSE(present_trouble(timeline, {}));
}

std::string chosen_commit(const Timeline& timeline, const Distances& distances = {}) {
  const auto choice = choose_baseline(timeline, distances, 0.03, {});
  return choice ? choice->point->commit : "none";
}

TEST(BaselineChoice, IsTheNearestAncestor) {
  EXPECT_EQ(chosen_commit(timeline_of({{10, 100}}), {{"unmeasured", 0}, {"6", 1}, {"5", 2}}), "6");
}

TEST(BaselineChoice, IsNoRunOfAnotherBranch) {
  EXPECT_EQ(chosen_commit(timeline_of({{10, 100}}), {{"other", 0}}), "none");
}

TEST(BaselineChoice, PassesOverASpike) {
  EXPECT_EQ(chosen_commit(timeline_of({{8, 100}, {1, 70}, {3, 100}}), {{"8", 0}, {"7", 1}}), "7");
}

TEST(BaselineChoice, DoubtsALatestRunThatIsFarOff) {
  const Timeline timeline = timeline_of({{8, 100}, {1, 70}});
  EXPECT_TRUE(choose_baseline(timeline, {}, 0.03, {})->doubtful);
}

TEST(BaselineChoice, ReachesPastACrash) {
  Timeline timeline = timeline_of({{10, 100}});
  timeline.points[9].outcome = Outcome::Error;
  EXPECT_EQ(chosen_commit(timeline), "8");
  EXPECT_EQ(choose_baseline(timeline, {}, 0.03, {})->crash, &timeline.points.back());
}

/// The rate that a check compares with, where the history says 90 and the base's file says 100.
double winning_rate(double file) {
  const auto baselines = [](double rate) {
    return Baselines{{"w", {.typical = rate_sample(rate)}}};
  };
  Precedents precedents{baselines(file), baselines(100)};
  prefer_history(precedents, baselines(90));
  return precedents.baselines.at("w").typical.metrics.at("rate");
}

TEST(BaselineChoice, PrefersTheHistoryToAnUntouchedFile) {
  EXPECT_EQ(winning_rate(100), 90);
}

TEST(BaselineChoice, PrefersAFileThatTheChangeEdits) {
  EXPECT_EQ(winning_rate(80), 80);
}

}  // namespace
}  // namespace kernelgate
