// What a change may do to its own gate: bring new baselines, or loosen the suite.

#include "gate/baselines/gate_changes.h"

#include <gtest/gtest.h>

#include "scripted_job.h"

namespace kernelgate {
namespace {

using GateChanges = std::vector<GateChange>;

/// The base has a rate of 100, and the change brings a baseline of `recorded`.
Report check_with_new_baseline(double recorded, const Program& now) {
  ScriptedJob job;
  job.recorded = steady(recorded);
  job.now = now;
  job.edit = [](CheckJob& edited) {
    edited.precedents.earlier_baselines = edited.precedents.baselines;
    edited.precedents.earlier_baselines->at("w").typical.metrics["rate"] = 100;
  };
  return job.check().report;
}

TEST(Acceptance, PassesTheSlowdownThatANewBaselineRecords) {
  const WorkloadResult result = check_with_new_baseline(80, steady(80)).workloads.at(0);
  EXPECT_EQ(result.status, Status::Pass);
  EXPECT_EQ(result.flags, std::set{Flag::Accepted});
}

TEST(Acceptance, CoversNoMoreThanTheNewBaselineRecords) {
  EXPECT_EQ(check_with_new_baseline(80, steady(70)).workloads.at(0).status, Status::Regressed);
}

TEST(Acceptance, ListsTheFigureThatWasEdited) {
  EXPECT_EQ(check_with_new_baseline(80, steady(80)).gate_changes,
            (GateChanges{{"w", "baseline rate", "100.00 items/s", "80.00 items/s"}}));
}

TEST(Acceptance, IsNotClaimedForAnUntouchedBaseline) {
  ScriptedJob job;
  job.edit = [](CheckJob& same) { same.precedents.earlier_baselines = same.precedents.baselines; };
  const Report report = job.check().report;
  EXPECT_TRUE(report.workloads.at(0).flags.empty());
  EXPECT_TRUE(report.gate_changes.empty());
}

TEST(Acceptance, DoesNotExtendToANewCrash) {
  ScriptedJob job;
  job.remove_base();
  job.recorded = job.now = always(crash());
  job.edit = [](CheckJob& edited) {
    edited.precedents.earlier_baselines = edited.precedents.baselines;
    edited.precedents.earlier_baselines->at("w") = baseline_of({{"w"}, {rate_sample(100)}}, {}, {});
  };
  EXPECT_EQ(job.check().report.verdict, Verdict::Fail);
}

GateChanges changes_of(const std::function<void(Suite&)>& edit) {
  ScriptedJob job;
  job.add_accuracy_check();
  const Suite earlier{.workloads = job.job.workloads};
  Suite now = earlier;
  edit(now);
  return suite_changes(earlier, now, "cpu", {});
}

TEST(SuiteChanges, ListALooserTolerance) {
  EXPECT_EQ(changes_of([](Suite& suite) { suite.policy.tolerances = {{.rate = 0.1}}; }),
            (GateChanges{{"w", "tolerance of rate", "3%", "10%"}}));
}

TEST(SuiteChanges, LeaveOutATighterTolerance) {
  EXPECT_TRUE(changes_of([](Suite& suite) { suite.policy.tolerances = {{.rate = 0.01}}; }).empty());
}

TEST(SuiteChanges, ListARemovedWorkload) {
  EXPECT_EQ(changes_of([](Suite& suite) { suite.workloads.clear(); }),
            (GateChanges{{"w", "workload", "gated", "removed"}}));
}

TEST(SuiteChanges, LeaveOutARenamedWorkload) {
  EXPECT_TRUE(changes_of([](Suite& suite) {
                suite.workloads[0].id = "v";
                suite.workloads[0].renamed_from = {"w"};
              }).empty());
}

TEST(SuiteChanges, ListADroppedAccuracyCheck) {
  EXPECT_EQ(changes_of([](Suite& suite) { suite.workloads[0].accuracy.reset(); }),
            (GateChanges{{"w", "accuracy check", "gated", "removed"}}));
}

TEST(SuiteChanges, ListASmallerBudget) {
  EXPECT_EQ(changes_of([](Suite& suite) { suite.policy.budget.rounds = 2; }),
            (GateChanges{{"all", "budget.rounds", "20", "2"}}));
}

}  // namespace
}  // namespace kernelgate
