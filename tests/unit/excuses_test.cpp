// A pass has to be earned: no fault of the base, the runner, the profiler or the suite lets a
// regression through, and none makes an innocent change red.

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <random>

#include "scripted_job.h"

namespace kernelgate {
namespace {

using Edit = std::function<void(ScriptedJob&)>;

struct NamedEdit {
  std::string name;
  Edit apply;
  bool breaks_workload = false;
};

Sample runners_words() {
  Sample sample = crash("srun: error: Unable to allocate resources");
  sample.outcome = Outcome::Unavailable;
  sample.suspect = Suspect::Runner;
  return sample;
}

/// Gives `failure` for the requests that `when` picks, and is otherwise `program`.
Program failing(const Program& program, const Sample& failure,
                const std::function<bool(const Request&, int)>& when) {
  return [=](const Request& request, int nth) {
    return when(request, nth) ? failure : program(request, nth);
  };
}

Program failing_in(Purpose purpose, const Program& program, const Sample& failure, int every = 1) {
  return failing(program, failure, [=](const Request& request, int nth) {
    return request.purpose == purpose && nth % every == 0;
  });
}

/// Gives the rate in executions without the profiler, and the kernels in those with it.
Program model(double rate, double gemm_ns = 60'000) {
  return [=](const Request& request, int /*nth*/) {
    if (request.purpose != Purpose::Kernels) return rate_sample(rate);
    Sample sample = rate_sample(rate, {{"gemm", gemm_ns}, {"add", 10'000}});
    sample.metrics.clear();
    return sample;
  };
}

ScriptedJob profiled_job() {
  ScriptedJob job;
  job.profile(Profiling::Separate);
  job.add_accuracy_check();
  job.recorded = job.base = job.now = model(100);
  job.job.precedents.in_base_suite = {"w"};
  return job;
}

/// Whether the job would pass if its other workloads did.
bool lets_the_job_pass(const WorkloadResult& result) {
  return !result.fails() && !result.undecided();
}

/// The change gives the workload a flag, which the base rejects.
void add_flag(ScriptedJob& job, bool change_rejects) {
  const auto has_flag = [](const Request& request, int /*nth*/) {
    return request.workload->command.words.size() > 1;
  };
  job.base = failing(job.base, crash("unknown option --warmup"), has_flag);
  if (change_rejects) job.now = failing(job.now, crash("unknown option --warmup"), has_flag);
  job.edit = [](CheckJob& edited) {
    const Workload before = edited.workloads[0];
    edited.workloads[0].command.words.emplace_back("--warmup");
    edited.workloads[0].definition["command"] += " --warmup";
    edited.precedents.base_definitions["w"] =
        base_definition({}, before, {}, edited.workloads[0], "cpu").value();
  };
}

/// The change sets DEBUG in the workload's `env`, or in the target's.
void edit_env(ScriptedJob& job, bool of_target) {
  job.edit = [=](CheckJob& edited) {
    Workload& workload = edited.workloads[0];
    const Workload before = workload;
    const Suite earlier{.targets = {{"cpu"}}};
    Suite now = earlier;
    (of_target ? now.targets[0].env : workload.env)["DEBUG"] = "1";
    if (!of_target) workload.definition["env.DEBUG"] = "1";
    edited.precedents.base_definitions["w"] =
        base_definition(earlier, before, now, workload, "cpu").value();
  };
}

/// Is `own` under the base's definition of the workload, and `edited` under the change's.
Program by_definition(const Program& own, const Program& edited) {
  return [=](const Request& request, int nth) {
    return (request.workload->suite_values ? own : edited)(request, nth);
  };
}

void fail_base_build(ScriptedJob& job) {
  job.base_build = {BaseBuild::State::Failed, "", "no such host", true};
  if (job.recorded) job.job.precedents.outdated = {"w"};
}

/// A checker that exits with 1, and has no `fail` pattern to say why.
Sample checker_said_nothing() {
  return {.outcome = Outcome::Inaccurate,
          .message = "the check exited with status 1",
          .log_tail = "HTTP 503",
          .suspect = Suspect::Workload};
}

void on_both_sides(ScriptedJob& job, const std::function<Program(const Program&)>& spoil) {
  job.base = spoil(job.base);
  job.now = spoil(job.now);
}

std::vector<NamedEdit> regressions() {
  return {
      {"rate", [](ScriptedJob& job) { job.now = model(80); }},
      {"kernel", [](ScriptedJob& job) { job.now = model(100, 90'000); }},
      {"crash", [](ScriptedJob& job) { job.now = always(crash("KeyError: 3")); }},
      {"crash in the runner's words", [](ScriptedJob& job) { job.now = always(runners_words()); }},
      {"occasional crash",
       [](ScriptedJob& job) {
         job.now = failing_in(Purpose::Metrics, job.now, crash("KeyError: 3"), 3);
       }},
      {"wrong result",
       [](ScriptedJob& job) { job.now = failing_in(Purpose::Accuracy, job.now, wrong_answer()); }},
      {"occasional wrong result",
       [](ScriptedJob& job) {
         job.now = failing_in(Purpose::Accuracy, job.now, wrong_answer(), 5);
       }},
  };
}

std::vector<NamedEdit> faults() {
  const auto fail_both = [](const Sample& failure) {
    return [=](ScriptedJob& job) { job.base = job.now = always(failure); };
  };
  const auto fail_profiler = [](const Sample& failure) {
    return [=](ScriptedJob& job) {
      on_both_sides(
          job, [&](const Program& side) { return failing_in(Purpose::Kernels, side, failure); });
    };
  };
  return {
      {"none", [](ScriptedJob&) {}},
      {"base is not built", [](ScriptedJob& job) { job.base = always(missing_file()); }},
      {"base crashes", [](ScriptedJob& job) { job.base = always(crash()); }},
      {"no base", [](ScriptedJob& job) { job.remove_base(); }},
      {"base's build fails", fail_base_build},
      {"short outage",
       [](ScriptedJob& job) {
         job.now = failing(job.now, crash("hub timed out"), [](const Request& request, int nth) {
           return request.purpose == Purpose::Metrics && nth < 3;
         });
       }},
      {"checker cannot check",
       [](ScriptedJob& job) {
         job.recorded = model(100);
         on_both_sides(job, [](const Program& side) {
           return failing_in(Purpose::Accuracy, side, checker_said_nothing());
         });
       }},
      {"base is the same commit",
       [](ScriptedJob& job) {
         job.base = job.now;
         job.base_build = {BaseBuild::State::SameCode, "", "the base is this commit"};
       }},
      {"base cannot be fetched",
       [](ScriptedJob& job) {
         job.base_build = {BaseBuild::State::Unavailable, "", "no network"};
       }},
      {"base opens the change's files",
       [](ScriptedJob& job) {
         job.base = [now = job.now](const Request& request, int nth) {
           Sample sample = now(request, nth);
           sample.borrowed = "the base opened model.py of the change";
           return sample;
         };
       }},
      {"base cannot be profiled",
       [](ScriptedJob& job) {
         job.base = failing_in(Purpose::Kernels, job.base, runners_words());
       }},
      {"full disk", fail_both({Outcome::Unavailable, "the disk is full"})},
      {"no nodes", fail_both(runners_words())},
      {"missing model", fail_both(missing_file())},
      {"no nodes at first",
       [](ScriptedJob& job) {
         job.now = failing(job.now, runners_words(), [](const Request& request, int nth) {
           return request.purpose == Purpose::Metrics && nth < 3;
         });
       }},
      {"profiler crashes", fail_profiler(runners_words())},
      {"profiler records nothing", fail_profiler(missing_file())},
      {"checker is missing",
       [](ScriptedJob& job) {
         on_both_sides(job, [](const Program& side) {
           return failing_in(Purpose::Accuracy, side, missing_file());
         });
       }},
      {"new flag", [](ScriptedJob& job) { add_flag(job, false); }},
      {"typo", [](ScriptedJob& job) { add_flag(job, true); }, true},
  };
}

/// Calls `examine` with a job for each fault, with and without a baseline and forced pairing.
void for_each_fault(const Edit& change,
                    const std::function<void(const NamedEdit&, const WorkloadResult&)>& examine) {
  const auto seed = *rc::gen::arbitrary<uint32_t>();
  const bool has_baseline = *rc::gen::arbitrary<bool>();
  const bool always_pairs = *rc::gen::arbitrary<bool>();
  for (const NamedEdit& fault : faults()) {
    ScriptedJob job = profiled_job();
    job.job.seed = seed;
    job.job.pairing.always = always_pairs;
    if (!has_baseline) job.recorded = {};
    change(job);
    fault.apply(job);
    examine(fault, job.check().report.workloads[0]);
  }
}

RC_GTEST_PROP(Excuses, LetNoRegressionPass, ()) {
  const auto all = regressions();
  const NamedEdit& regression = all[*rc::gen::resize(100, rc::gen::inRange<size_t>(0, all.size()))];
  for_each_fault(regression.apply, [&](const NamedEdit& fault, const WorkloadResult& result) {
    if (lets_the_job_pass(result))
      RC_FAIL(regression.name + " passes with the fault: " + fault.name);
  });
}

RC_GTEST_PROP(Excuses, MakeOnlyAChangeThatBreaksTheWorkloadRed, ()) {
  for_each_fault([](ScriptedJob&) {},
                 [](const NamedEdit& fault, const WorkloadResult& result) {
                   if (result.fails() != fault.breaks_workload)
                     RC_FAIL(fault.name + ": " + result.reason);
                 });
}

TEST(Excuses, EveryRegressionIsRedWithoutAFault) {
  for (const NamedEdit& regression : regressions()) {
    ScriptedJob job = profiled_job();
    job.job.policy.budget.rounds = 50;
    regression.apply(job);
    EXPECT_TRUE(job.check().report.workloads[0].fails()) << regression.name;
  }
}

TEST(Excuses, TheRateStillGatesWhenTheProfilerFails) {
  ScriptedJob job = profiled_job();
  job.now = model(50);
  on_both_sides(
      job, [](const Program& side) { return failing_in(Purpose::Kernels, side, runners_words()); });
  EXPECT_EQ(job.check().report.workloads[0].status, Status::Regressed);
  EXPECT_EQ(job.compare().workloads[0].status, Status::Regressed);
}

TEST(Excuses, ARateThatIsTakenUnderAFailingProfilerIsTakenWithoutIt) {
  ScriptedJob job;
  job.profile(Profiling::Combined);
  job.now = steady(50);
  on_both_sides(
      job, [](const Program& side) { return failing_in(Purpose::Kernels, side, runners_words()); });
  EXPECT_EQ(job.check().report.workloads[0].status, Status::Regressed);
}

TEST(Excuses, ANewFlagThatCostsNothingPasses) {
  ScriptedJob job = profiled_job();
  add_flag(job, false);
  const WorkloadResult result = job.check().report.workloads[0];
  EXPECT_EQ(result.status, Status::Pass);
  EXPECT_THAT(result.notes, testing::Contains(testing::HasSubstr("definitions differ")));
}

TEST(Excuses, AChangeThatMendsARecordedCrashIsNotHeldUp) {
  ScriptedJob job = profiled_job();
  job.recorded = job.base = always(crash());
  const WorkloadResult result = job.check().report.workloads[0];
  EXPECT_TRUE(lets_the_job_pass(result));
  EXPECT_EQ(result.flags, std::set{Flag::Fixed});
}

TEST(EnvEdit, ThatSlowsTheWorkloadIsRed) {
  for (const bool of_target : {false, true}) {
    ScriptedJob job;
    edit_env(job, of_target);
    job.base = job.now = by_definition(steady(100), steady(50));
    const Report report = job.check().report;
    EXPECT_EQ(report.workloads[0].status, Status::Regressed);
    EXPECT_THAT(report.gate_changes,
                testing::ElementsAre(
                    GateChange{"w", "env.DEBUG", "none", "1 (50% slower than the baseline)"}));
  }
}

TEST(EnvEdit, NeedsNoBaselineToBeRed) {
  ScriptedJob job;
  edit_env(job, true);
  job.recorded = {};
  job.base = job.now = by_definition(steady(100), steady(50));
  EXPECT_EQ(job.check().report.workloads[0].status, Status::Regressed);
}

TEST(EnvEdit, IsNeverAStaleBaseline) {
  ScriptedJob job;
  edit_env(job, true);
  job.base = job.now = steady(50);
  const Report report = job.check().report;
  EXPECT_THAT(report.workloads[0].flags, testing::IsEmpty());
  EXPECT_EQ(report.gate_changes.size(), 1);
}

TEST(EnvEdit, ThatSpeedsBothSidesUpHidesNoLoss) {
  ScriptedJob job;
  edit_env(job, false);
  job.base = by_definition(steady(100), steady(200));
  job.now = steady(160);
  EXPECT_EQ(job.check().report.workloads[0].status, Status::Regressed);
}

TEST(EnvEdit, ThatTheBaseNeedsTooIsGivenToIt) {
  ScriptedJob job;
  edit_env(job, true);
  job.recorded = {};
  job.base = by_definition(always(crash()), steady(100));
  EXPECT_EQ(job.check().report.workloads[0].status, Status::Pass);
}

TEST(Excuses, AWorkloadThatTheBaseLacksIsNotFixed) {
  ScriptedJob job;
  job.recorded = {};
  job.job.precedents.added = {"w"};
  job.base = always(crash("unknown option"));
  const WorkloadResult result = job.check().report.workloads[0];
  EXPECT_EQ(result.status, Status::New);
  EXPECT_THAT(result.flags, testing::IsEmpty());
  EXPECT_THAT(result.notes, testing::ElementsAre(testing::HasSubstr("says: unknown option")));
}

TEST(Excuses, ACheckerThatStoppedWorkingOnBothSidesCheckedNothing) {
  ScriptedJob job;
  job.add_accuracy_check();
  job.base = job.now = always(rate_sample(100), checker_said_nothing());
  EXPECT_EQ(job.check().report.verdict, Verdict::Inconclusive);
  job.base = job.now = always(rate_sample(100), wrong_answer());
  EXPECT_EQ(job.check().report.verdict, Verdict::Pass);
}

TEST(Excuses, ARecordedCrashThatTheBaseHasMendedIsRed) {
  ScriptedJob job;
  job.recorded = job.now = always(crash());
  EXPECT_FALSE(job.check().report.workloads[0].fails());
  EXPECT_EQ(job.base_builds, 0);
  job.job.precedents.outdated = {"w"};
  EXPECT_TRUE(job.check().report.workloads[0].fails());
}

TEST(Excuses, ACrashIsTriedOnceMoreAfterTheBaseHasWorked) {
  ScriptedJob job;
  job.now = always(crash());
  EXPECT_TRUE(job.check().report.workloads[0].fails());
  std::string sides;
  for (const Request& request : job.requests) sides += name_of(request.side)[0];
  EXPECT_EQ(sides, "nnnbn");
}

TEST(Excuses, BesideAFailedBuildOnlyABaselineOfTheBaseCommitConvicts) {
  ScriptedJob job;
  job.now = steady(80);
  fail_base_build(job);
  const WorkloadResult result = job.check().report.workloads[0];
  EXPECT_EQ(result.status, Status::Inconclusive);
  EXPECT_THAT(result.reason, testing::HasSubstr("no such host"));
  job.job.precedents.outdated.clear();
  EXPECT_EQ(job.check().report.workloads[0].status, Status::Regressed);
}

TEST(Flakiness, ALoneCrashPassesWithoutABaseBuild) {
  ScriptedJob job;
  job.now = switching(always(crash()), 1, steady(100));
  const WorkloadResult result = job.check().report.workloads[0];
  EXPECT_EQ(result.status, Status::Pass);
  EXPECT_EQ(result.flags, std::set{Flag::Flaky});
  EXPECT_EQ(job.base_builds, 0);
}

TEST(Flakiness, ThatTheBaselineRecordsNeedsNoRepeats) {
  ScriptedJob job;
  job.recorded = job.now = cycling({crash(), rate_sample(100)});
  EXPECT_EQ(job.check().report.workloads[0].status, Status::Pass);
  EXPECT_EQ(job.requests.size(), 2);
}

TEST(Flakiness, ThatOnlyTheChangesOwnBaselineRecordsIsNoExcuse) {
  ScriptedJob job;
  job.job.precedents.earlier_baselines = {
      {"w", baseline_of(job.run_of(job.base).workloads[0], {}, {})}};
  job.recorded = job.now = cycling({crash(), rate_sample(100)});
  EXPECT_EQ(job.check().report.workloads[0].status, Status::Error);
}

/// How many of 200 jobs get each verdict when the sides' accuracy checks fail at random.
std::map<Verdict, int> verdicts_at(double base_chance, double new_chance) {
  std::map<Verdict, int> counts;
  std::mt19937 random(1);  // NOLINT(cert-msc*): the test must repeat.
  const auto side = [&](double chance) {
    return failing(steady(100), wrong_answer(), [&, chance](const Request& request, int /*nth*/) {
      return request.purpose == Purpose::Accuracy && std::bernoulli_distribution(chance)(random);
    });
  };
  for (uint32_t seed = 0; seed < 200; ++seed) {
    ScriptedJob job;
    job.add_accuracy_check();
    job.job.seed = seed;
    job.base = side(base_chance);
    job.now = side(new_chance);
    ++counts[job.check().report.verdict];
  }
  return counts;
}

TEST(Flakiness, ThatBothSidesShareIsHardlyEverRed) {
  for (const double chance : {0.1, 0.3, 0.5, 0.7}) {
    auto counts = verdicts_at(chance, chance);
    EXPECT_LE(counts[Verdict::Fail], 4) << chance;
    EXPECT_GE(counts[Verdict::Pass], 180) << chance;
  }
}

}  // namespace
}  // namespace kernelgate
