#include "gate/check/shards.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "util/error.h"

namespace kernelgate {
namespace {

using Ids = std::vector<std::string>;

/// The ids that a shard keeps of the workloads "0", "1", ..., which last as long as `seconds` says.
Ids shard_of(const std::vector<uint8_t>& seconds, Shard shard) {
  std::vector<Workload> workloads(seconds.size());
  Baselines baselines;
  for (size_t i = 0; i < seconds.size(); ++i) {
    workloads[i].id = std::to_string(i);
    baselines[workloads[i].id].typical.seconds = seconds[i];
  }
  keep_shard(workloads, baselines, shard);
  Ids ids;
  for (const Workload& workload : workloads) ids.push_back(workload.id);
  return ids;
}

RC_GTEST_PROP(Shards, TakeEveryWorkloadExactlyOnce, (const std::vector<uint8_t>& seconds)) {
  const int count = *rc::gen::inRange(1, 6);
  std::multiset<std::string> taken;
  for (int index = 1; index <= count; ++index) {
    for (const auto& id : shard_of(seconds, {index, count})) taken.insert(id);
  }
  RC_ASSERT(taken.size() == seconds.size());
  for (size_t i = 0; i < seconds.size(); ++i) RC_ASSERT(taken.contains(std::to_string(i)));
}

TEST(Shards, AreBalancedByRecordedDuration) {
  EXPECT_EQ(shard_of({10, 90, 40, 40}, {1, 2}), Ids{"1"});
  EXPECT_EQ(shard_of({10, 90, 40, 40}, {2, 2}), (Ids{"0", "2", "3"}));
}

Report shard_report(int index, const std::string& id, const std::string& other, Status status) {
  return {.origin = {.commit = "abc", .target = "gpu"},
          .shard = Shard{index, 2, {other}},
          .false_alarm_rate = 0.005,
          .workloads = {{.id = id, .target = "gpu", .status = status}}};
}

TEST(Merge, FailsIfAnyShardDoes) {
  EXPECT_EQ(
      merge({shard_report(1, "a", "b", Status::Pass), shard_report(2, "b", "a", Status::Regressed)})
          .verdict,
      Verdict::Fail);
}

TEST(Merge, AddsUpTheFalseAlarmRates) {
  EXPECT_DOUBLE_EQ(
      merge({shard_report(1, "a", "b", Status::Pass), shard_report(2, "b", "a", Status::Pass)})
          .false_alarm_rate,
      0.01);
}

TEST(Merge, DoesNotPassWithoutAShard) {
  const Report merged = merge({shard_report(1, "a", "b", Status::Pass)});
  EXPECT_EQ(merged.verdict, Verdict::Inconclusive);
  EXPECT_EQ(merged.workloads.at(1).reason, "shard 2/2 never reported");
}

TEST(Merge, DoesNotPassWithoutATarget) {
  const Report merged =
      merge({shard_report(1, "a", "b", Status::Pass), shard_report(2, "b", "a", Status::Pass)},
            {"gpu", "other"});
  EXPECT_EQ(merged.verdict, Verdict::Inconclusive);
  EXPECT_EQ(merged.workloads.back().target, "other");
}

TEST(Merge, RefusesAReportGivenTwice) {
  const Report report = shard_report(1, "a", "b", Status::Pass);
  EXPECT_THROW(merge({report, report}), Error);
}

TEST(Merge, RefusesReportsOfDifferentCommits) {
  Report other = shard_report(2, "b", "a", Status::Pass);
  other.origin.commit = "def";
  EXPECT_THROW(merge({shard_report(1, "a", "b", Status::Pass), other}), Error);
}

}  // namespace
}  // namespace kernelgate
