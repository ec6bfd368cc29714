// `check`, `compare` and `bisect` must say the same of the same two builds.

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "gate/check/bisection.h"
#include "scripted_job.h"

namespace kernelgate {
namespace {

template <typename T>
T any_of_these(const std::vector<T>& choices) {
  return choices[*rc::gen::resize(100, rc::gen::inRange<size_t>(0, choices.size()))];
}

/// A build that behaves the same in every execution, so that all commands see the same ones.
Program any_build(bool may_fail) {
  Sample timing = rate_sample(any_of_these<double>({100, 100, 99, 80, 125}),
                              {{"gemm", any_of_these<double>({60'000, 60'000, 90'000})},
                               {any_of_these<std::string>({"add", "add", "add_2"}), 10'000}});
  timing.rows = {{"row", "ms", Better::Lower}};
  timing.metrics["row"] = any_of_these<double>({5, 5, 5, 7});
  if (!may_fail) return always(timing);
  Sample lost_row = timing;
  lost_row.metrics.erase("row");
  lost_row.losses["row"] = {*rc::gen::arbitrary<bool>(), "has no result"};
  const Sample no_gpu{Outcome::Unavailable, "no GPU is visible"};
  return always(any_of_these<Sample>({timing, timing, timing, timing, lost_row, crash(),
                                      crash("ImportError: torch"), no_gpu}),
                any_of_these<Sample>({{}, {}, {}, wrong_answer(), crash(), no_gpu}));
}

/// Two builds with no baseline between them, as `compare` has none.
ScriptedJob any_job(bool may_fail) {
  ScriptedJob job;
  job.profile();
  job.recorded = {};
  if (*rc::gen::arbitrary<bool>()) job.add_accuracy_check();
  job.base = any_build(may_fail);
  job.now = any_build(may_fail);
  return job;
}

RC_GTEST_PROP(Agreement, CheckAndCompareGiveOneJudgement, ()) {
  ScriptedJob job = any_job(true);
  const Report checked = job.check().report;
  const Report compared = job.compare();
  RC_ASSERT(name_of(checked.verdict) == name_of(compared.verdict));
  RC_ASSERT(name_of(checked.workloads[0].status) == name_of(compared.workloads[0].status));
  RC_ASSERT(name_of(checked.workloads[0].accuracy) == name_of(compared.workloads[0].accuracy));
  RC_ASSERT(checked.workloads[0].flags.contains(Flag::KnownFailure) ==
            compared.workloads[0].flags.contains(Flag::KnownFailure));
}

RC_GTEST_PROP(Agreement, BisectBlamesACommitJustWhenCompareCallsItRegressed, ()) {
  ScriptedJob job = any_job(*rc::gen::arbitrary<bool>());
  const Program good = job.base;
  const Program changed = job.now;
  const bool regressed = job.compare().workloads[0].status == Status::Regressed;
  const std::vector<std::string> commits{"a", "b", "c", "d"};
  const std::string culprit = any_of_these(commits);
  const auto test = [&](const std::string& commit, bool) {
    job.now = commit < culprit ? good : changed;
    return job.check().report.workloads[0];
  };
  const Bisection found = bisect("good", commits, test, Sought::Slowdown);
  RC_ASSERT(found.suspects.empty() != regressed);
  if (regressed) RC_ASSERT(found.suspects.back().commit == culprit);
}

TEST(Agreement, CompareRepeatsTheVerdictOfACheckOnItsOwnRun) {
  ScriptedJob job;
  job.now = switching(steady(90), 1, always(crash()));
  const auto [report, run] = job.check();
  Results base;
  Results now;
  base.add(job.run_of(job.base));
  now.add(run);
  EXPECT_EQ(report.workloads[0].status, Status::Error);
  EXPECT_EQ(compare(base, now, {}).workloads[0].status, Status::Error);
}

}  // namespace
}  // namespace kernelgate
