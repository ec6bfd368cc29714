#include <gtest/gtest.h>

#include "scripted_job.h"

namespace kernelgate {
namespace {

WorkloadResult compare_runs(const std::vector<Run>& base, const std::vector<Run>& now) {
  std::array<Results, 2> sides;
  for (const Run& run : base) sides[0].add(run);
  for (const Run& run : now) sides[1].add(run);
  const Report report = compare(sides[0], sides[1], {});
  EXPECT_EQ(report.workloads.size(), 1);
  return report.workloads.at(0);
}

TEST(Compare, SeesAWrongResultInAnyOfSeveralRuns) {
  ScriptedJob job;
  job.add_accuracy_check();
  const auto good = job.run_of(steady(100));
  const auto bad = job.run_of(always(rate_sample(100), wrong_answer()));
  EXPECT_EQ(compare_runs({good}, {good, bad}).accuracy, Accuracy::Fail);
  EXPECT_EQ(compare_runs({good}, {bad, good}).accuracy, Accuracy::Fail);
}

TEST(Compare, SeesACrashInAnyOfSeveralRuns) {
  const ScriptedJob job;
  const auto good = job.run_of(steady(100));
  const auto bad = job.run_of(always(crash()));
  EXPECT_FALSE(compare_runs({good}, {good, bad}).passed());
  EXPECT_EQ(compare_runs({good}, {bad, good}).status, compare_runs({good}, {good, bad}).status);
}

TEST(Compare, FollowsARenamedWorkload) {
  ScriptedJob job;
  const auto before = job.run_of(steady(100));
  job.workload().id = "renamed";
  job.workload().renamed_from = {"w"};
  EXPECT_EQ(compare_runs({before}, {job.run_of(steady(50))}).status, Status::Regressed);
}

TEST(Compare, CallsAWorkloadThatOnlyTheBaseHasMissing) {
  EXPECT_EQ(compare_runs({ScriptedJob().run_of(steady(100))}, {}).status, Status::Missing);
}

TEST(Compare, CallsAWorkloadThatTheBaseLacksNew) {
  EXPECT_EQ(compare_runs({}, {ScriptedJob().run_of(steady(100))}).status, Status::New);
}

TEST(Compare, TakesACrashUnderTheProfilerAloneForNew) {
  ScriptedJob job;
  job.profile(Profiling::Separate);
  const auto profiled = [](const Sample& sample) -> Program {
    return [=](const Request& request, int) {
      return request.purpose == Purpose::Metrics ? rate_sample(100) : sample;
    };
  };
  EXPECT_TRUE(compare_runs({job.run_of(profiled(rate_sample(100, {{"gemm", 1000}})))},
                           {job.run_of(profiled(crash()))})
                  .fails());
}

}  // namespace
}  // namespace kernelgate
