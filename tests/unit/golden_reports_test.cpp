// Whole reports of scripted jobs, so that no change to a verdict or to its words goes unseen.

#include "golden.h"
#include "report/views/views.h"
#include "scripted_job.h"
#include "store/documents.h"

namespace kernelgate {
namespace {

struct Scenario {
  std::string name;
  std::function<void(ScriptedJob&)> arrange;
};

const KernelTimes kUsualKernels{{"gemm", 60'000}, {"softmax", 30'000}, {"add", 10'000}};
const KernelTimes kSlowGemm{{"gemm", 90'000}, {"softmax", 30'000}, {"add", 10'000}};
const Sample kNoGpu{Outcome::Unavailable, "no GPU is visible"};
const Sample kInterruption{Outcome::Interrupted};

void profile_usual_kernels(ScriptedJob& s, Profiling profiling = Profiling::Combined) {
  s.profile(profiling);
  s.recorded = s.base = s.now = [profiling](const Request& request, int) {
    if (request.purpose == Purpose::Metrics) return rate_sample(100);
    Sample sample = rate_sample(100, kUsualKernels);
    if (profiling != Profiling::Combined) sample.metrics.clear();
    return sample;
  };
}

Program rates(const std::vector<double>& values) {
  std::vector<Sample> samples;
  for (const double value : values) samples.push_back(rate_sample(value));
  return cycling(samples);
}

/// A benchmark with the rows `a` and `b`. Row `b` has a value, or is lost, or is not there at all.
Program rows(std::optional<double> b, const std::optional<Loss>& loss = {}) {
  Sample sample{.metrics = {{"a", 100}}, .rows = {{"a", "ms", Better::Lower}}};
  if (b || loss) sample.rows.push_back({"b", "ms", Better::Lower});
  if (b) sample.metrics["b"] = *b;
  if (loss) sample.losses["b"] = *loss;
  return always(sample);
}

void use_rows(ScriptedJob& s, const Program& now) {
  s.workload().metrics.clear();
  s.recorded = s.base = rows(50);
  s.now = now;
}

Program on_gpu(const std::string& arch) {
  Sample sample = rate_sample(100, kUsualKernels);
  sample.devices = {{arch}};
  return always(sample);
}

/// Each of these is both checked and compared.
std::vector<Scenario> scenarios_of_two_builds() {
  return {
      {"unchanged", [](ScriptedJob& s) { s.now = steady(99.5); }},
      {"slower",
       [](ScriptedJob& s) {
         s.now = rates({90, 90.2, 89.9});
       }},
      {"faster",
       [](ScriptedJob& s) {
         s.now = rates({120, 120.3, 119.8});
       }},
      {"noisy",
       [](ScriptedJob& s) {
         s.recorded = s.base = rates({100, 88, 109, 94, 104, 83, 97});
         s.now = rates({84, 99, 79, 105, 90, 93, 101, 86, 95});
       }},
      {"not_gated",
       [](ScriptedJob& s) {
         s.workload().gate = false;
         s.now = steady(80);
       }},
      {"slow_kernel",
       [](ScriptedJob& s) {
         profile_usual_kernels(s);
         s.now = steady(77, kSlowGemm);
       }},
      {"slow_host",
       [](ScriptedJob& s) {
         profile_usual_kernels(s);
         s.now = steady(77, kUsualKernels);
       }},
      {"fusion",
       [](ScriptedJob& s) {
         profile_usual_kernels(s);
         s.now = steady(100, {{"gemm", 60'000}, {"softmax_add", 39'000}});
       }},
      {"only_ignored_kernels",
       [](ScriptedJob& s) {
         profile_usual_kernels(s);
         s.job.policy.tolerances = {{.match = {.kernel = "add"}, .ignore = true}};
         s.now = steady(100, {{"add", 10'000}});
       }},
      {"other_gpu",
       [](ScriptedJob& s) {
         s.profile();
         s.recorded = s.base = on_gpu("gfx90a");
         s.now = on_gpu("gfx942");
       }},
      {"new_crash", [](ScriptedJob& s) { s.now = always(crash()); }},
      {"known_crash", [](ScriptedJob& s) { s.recorded = s.base = s.now = always(crash()); }},
      {"crash_since_baseline", [](ScriptedJob& s) { s.base = s.now = always(crash()); }},
      {"other_crash",
       [](ScriptedJob& s) {
         s.base = always(crash("ImportError: torch"));
         s.now = always(crash());
       }},
      {"fixed_crash", [](ScriptedJob& s) { s.recorded = s.base = always(crash()); }},
      {"crash_once", [](ScriptedJob& s) { s.now = switching(always(crash()), 1, steady(100)); }},
      {"works_once", [](ScriptedJob& s) { s.now = switching(steady(90), 1, always(crash())); }},
      {"runner_fault", [](ScriptedJob& s) { s.now = always(kNoGpu); }},
      {"accurate", [](ScriptedJob& s) { s.add_accuracy_check(); }},
      {"inaccurate",
       [](ScriptedJob& s) {
         s.add_accuracy_check();
         s.now = always(rate_sample(100), wrong_answer());
       }},
      {"known_inaccuracy",
       [](ScriptedJob& s) {
         s.add_accuracy_check();
         s.recorded = s.base = s.now = always(rate_sample(100), wrong_answer());
       }},
      {"fixed_inaccuracy",
       [](ScriptedJob& s) {
         s.add_accuracy_check();
         s.recorded = s.base = always(rate_sample(100), wrong_answer());
       }},
      {"accuracy_check_crashes",
       [](ScriptedJob& s) {
         s.add_accuracy_check();
         s.now = always(rate_sample(100), crash());
       }},
      {"accuracy_runner_fault",
       [](ScriptedJob& s) {
         s.add_accuracy_check();
         s.now = always(rate_sample(100), kNoGpu);
       }},
      {"slow_row", [](ScriptedJob& s) { use_rows(s, rows(60)); }},
      {"absent_row", [](ScriptedJob& s) { use_rows(s, rows({})); }},
      {"failed_row",
       [](ScriptedJob& s) {
         use_rows(s, rows({}, Loss{true, "failed: no memory"}));
       }},
  };
}

/// These need a baseline, a budget or a witness, which only a check has.
std::vector<Scenario> scenarios_of_a_check() {
  return {
      {"no_witness",
       [](ScriptedJob& s) {
         s.remove_base();
         s.now = steady(90);
       }},
      {"erratic",
       [](ScriptedJob& s) {
         s.remove_base();
         s.now = rates({90, 66, 42, 78, 54});
       }},
      {"busy_gpu",
       [](ScriptedJob& s) {
         s.remove_base();
         Sample sample = rate_sample(90);
         sample.machine = {.busy = true};
         s.now = always(sample);
       }},
      {"control_steady",
       [](ScriptedJob& s) {
         s.remove_base();
         s.add_control();
         s.now = steady(90);
       }},
      {"control_moved",
       [](ScriptedJob& s) {
         s.remove_base();
         s.add_control();
         s.control = steady(90);
         s.now = steady(60);
       }},
      {"stale_baseline", [](ScriptedJob& s) { s.base = s.now = steady(80); }},
      {"accepted",
       [](ScriptedJob& s) {
         s.recorded = s.now = steady(80);
         s.edit = [](CheckJob& job) {
           job.precedents.earlier_baselines = job.precedents.baselines;
           job.precedents.earlier_baselines->at("w").typical.metrics["rate"] = 100;
         };
       }},
      {"no_baseline",
       [](ScriptedJob& s) {
         s.remove_base();
         s.recorded = {};
       }},
      {"base_not_built",
       [](ScriptedJob& s) {
         s.recorded = {};
         s.base = always(crash("sh: ./bench: not found"));
         s.job.precedents.in_base_suite = {"w"};
       }},
      {"base_cannot_run",
       [](ScriptedJob& s) {
         s.base = always(crash());
         s.now = steady(90);
       }},
      {"base_runs_new_code",
       [](ScriptedJob& s) {
         s.base_build.state = BaseBuild::State::SameCode;
         s.base_build.note =
             "the base ran the new code: base.identity prints the same on both sides. "
             "Make the commands and env find the build through {root}";
         s.base = s.now = steady(90);
       }},
      {"other_definition",
       [](ScriptedJob& s) {
         s.remove_base();
         s.edit = [](CheckJob& job) { job.workloads[0].definition["command"] = "./bench --fast"; };
       }},
      {"other_metric",
       [](ScriptedJob& s) {
         s.remove_base();
         s.edit = [](CheckJob& job) { job.workloads[0].metrics = {{"tokens"}}; };
         s.now = always({.metrics = {{"tokens", 5}}});
       }},
      {"added_and_broken",
       [](ScriptedJob& s) {
         s.recorded = {};
         s.job.precedents.added = {"w"};
         s.base = s.now = always(crash());
       }},
      {"out_of_time",
       [](ScriptedJob& s) {
         s.job.policy.budget.time_s = 25;
         s.now = steady(90);
       }},
      {"no_rounds",
       [](ScriptedJob& s) {
         s.recorded = {};
         s.job.policy.budget.rounds = 0;
       }},
      {"interrupted_at_once", [](ScriptedJob& s) { s.now = always(kInterruption); }},
      {"interrupted_later",
       [](ScriptedJob& s) { s.now = switching(steady(90), 2, always(kInterruption)); }},
      {"kernels_explain",
       [](ScriptedJob& s) {
         profile_usual_kernels(s, Profiling::Suspects);
         s.now = [](const Request& request, int) {
           if (request.purpose == Purpose::Metrics) return rate_sample(77);
           Sample sample = rate_sample(77, kSlowGemm);
           sample.metrics.clear();
           return sample;
         };
       }},
      {"profiler_crashes",
       [](ScriptedJob& s) {
         profile_usual_kernels(s, Profiling::Separate);
         s.base = s.now = [](const Request& request, int) {
           return request.purpose == Purpose::Metrics ? rate_sample(100) : crash("Aborted");
         };
       }},
  };
}

void expect_golden_report(const std::string& name, const Report& report) {
  expect_golden(name + ".json", report_json(report));
  expect_golden(name + ".md", render_markdown(report_document(report)));
}

std::string name_of_scenario(const testing::TestParamInfo<Scenario>& row) {
  return row.param.name;
}

void PrintTo(const Scenario& scenario, std::ostream* out) {
  *out << scenario.name;
}

class GoldenCheck : public testing::TestWithParam<Scenario> {};
class GoldenCompare : public testing::TestWithParam<Scenario> {};

TEST_P(GoldenCheck, GivesTheStoredReport) {
  ScriptedJob job;
  GetParam().arrange(job);
  expect_golden_report("check/" + GetParam().name, job.check().report);
}

TEST_P(GoldenCompare, GivesTheStoredReport) {
  ScriptedJob job;
  GetParam().arrange(job);
  expect_golden_report("compare/" + GetParam().name, job.compare());
}

INSTANTIATE_TEST_SUITE_P(TwoBuilds, GoldenCheck, testing::ValuesIn(scenarios_of_two_builds()),
                         name_of_scenario);
INSTANTIATE_TEST_SUITE_P(OneJob, GoldenCheck, testing::ValuesIn(scenarios_of_a_check()),
                         name_of_scenario);
INSTANTIATE_TEST_SUITE_P(TwoBuilds, GoldenCompare, testing::ValuesIn(scenarios_of_two_builds()),
                         name_of_scenario);

}  // namespace
}  // namespace kernelgate
