// Where a check of several workloads spends its executions, and where it spends none.

#include <gmock/gmock.h>

#include <random>

#include "gate/check/skipping.h"
#include "scripted_job.h"

namespace kernelgate {
namespace {

using testing::Contains;
using testing::HasSubstr;

ScriptedJob job_of(int workloads) {
  ScriptedJob job;
  for (int i = 1; i < workloads; ++i) {
    Workload more = job.workload();
    more.id = more.name = std::to_string(i);
    job.job.workloads.push_back(more);
  }
  return job;
}

auto count_of_status(const Report& report, Status status) {
  return std::ranges::count(report.workloads, status, &WorkloadResult::status);
}

/// Rates of about `rate`, from one stream of random numbers.
Program noisy(double rate, double noise, uint32_t seed) {
  return [=, random = std::make_shared<std::mt19937>(seed)](const Request&, int) {
    return rate_sample(rate * std::exp(std::normal_distribution(0.0, noise)(*random)));
  };
}

// The machine follows a script that mimics a regression, but cannot know which side the coin picks.
TEST(FalseAlarms, StayWithinTheirRateWhateverTheMachineDoes) {
  constexpr int kJobs = 150;
  int reds = 0;
  for (int seed = 0; seed < kJobs; ++seed) {
    ScriptedJob job;
    job.job.seed = seed;
    job.job.policy.false_alarm_rate = 0.1;
    job.job.policy.budget.rounds = 5;
    job.now = job.base = [&](const Request&, int) {
      return rate_sample(job.requests.size() <= 2 || job.requests.size() % 2 == 0 ? 80 : 100);
    };
    reds += job.check().report.verdict == Verdict::Fail ? 1 : 0;
  }
  EXPECT_LE(reds, 0.1 * kJobs);
}

TEST(Intermittence, IsNoPassOnceTheExecutionsShowIt) {
  for (const auto& rates : {std::vector<double>{85, 100, 70, 95, 78}, {100, 100, 50}}) {
    std::vector<Sample> samples;
    for (const double rate : rates) samples.push_back(rate_sample(rate));
    ScriptedJob job = job_of(10);
    job.job.pairing.least_rounds = 9;
    job.now = [&](const Request& request, int nth) {
      return request.workload->id == "w" ? cycling(samples)(request, nth) : rate_sample(100);
    };
    EXPECT_NE(job.check().report.workloads[0].status, Status::Pass) << rates[0];
  }
}

TEST(Intermittence, IsNotMistakenForNoiseByAnAutomaticTolerance) {
  ScriptedJob job;
  job.job.policy.tolerances = {{.rate = kAutomatic}};
  job.now = cycling(
      {rate_sample(85), rate_sample(78), rate_sample(95), rate_sample(70), rate_sample(100)});
  EXPECT_NE(job.check().report.workloads[0].status, Status::Pass);
}

TEST(Gains, AreNotFeignedByADisturbedBase) {
  ScriptedJob job;
  job.job.policy.budget.rounds = 5;
  job.now = [](const Request&, int nth) { return rate_sample(nth % 2 == 0 ? 94 : 30 + 7 * nth); };
  job.base = [](const Request&, int nth) { return rate_sample(75 * std::pow(0.8, nth)); };
  EXPECT_THAT(job.check().report.workloads[0].status,
              testing::AnyOf(Status::Inconclusive, Status::Regressed));
}

TEST(Spending, ABudgetForOneRedConfirmsOne) {
  ScriptedJob job = job_of(20);
  job.now = steady(75);
  job.job.policy.budget.time_s = 150;  // 15 executions.
  EXPECT_EQ(count_of_status(job.check().report, Status::Regressed), 1);
}

TEST(Spending, StopsAtEnoughRedsAndListsTheRestAsUnconfirmed) {
  ScriptedJob job = job_of(20);
  job.now = steady(75);
  job.job.policy.budget.reds = 2;
  const Report report = job.check().report;
  EXPECT_EQ(count_of_status(report, Status::Regressed), 2);
  EXPECT_LE(job.requests.size(), 20 + 3 + 2 * 10);
  for (const WorkloadResult& result : report.workloads) {
    EXPECT_NEAR(result.change.value_or(0), -0.25, 1e-9);
    EXPECT_EQ(result.flags.contains(Flag::Unconfirmed), result.status != Status::Regressed);
  }
}

TEST(Spending, ACappedClockCostsThreeExecutionsOfTheBase) {
  ScriptedJob job = job_of(20);
  job.now = job.base = steady(80);
  const Report report = job.check().report;
  EXPECT_EQ(count_of_status(report, Status::Pass), 20);
  EXPECT_EQ(report.cost->screening.processes, 20);
  EXPECT_EQ(report.cost->confirming.processes, 3);
  EXPECT_EQ(report.cost->confirming.seconds, 30);
}

TEST(Spending, AFasterMachineHidesNoRegression) {
  ScriptedJob job = job_of(20);
  job.base = steady(110);
  job.now = [](const Request& request, int) {
    return rate_sample(request.workload->id == "w" ? 100 : 110);
  };
  const Report report = job.check().report;
  EXPECT_EQ(report.workloads[0].status, Status::Regressed);
  EXPECT_EQ(count_of_status(report, Status::Pass), 19);
}

TEST(Spending, GainsOfSomeWorkloadsLeaveTheOthersAlone) {
  for (const bool has_base : {true, false}) {
    ScriptedJob job = job_of(20);
    if (!has_base) job.remove_base();
    job.now = [](const Request& request, int) {
      return rate_sample(request.workload->id.size() == 2 ? 130 : 100);
    };
    const Report report = job.check().report;
    EXPECT_EQ(count_of_status(report, Status::Improved), 10) << has_base;
    EXPECT_EQ(count_of_status(report, Status::Pass), 10) << has_base;
    std::map<std::string, int> executions;
    for (const Request& request : job.requests) ++executions[request.workload->id];
    for (const auto& [id, count] : executions) EXPECT_LE(count, id.size() == 2 ? 5 : 3) << id;
  }
}

TEST(Spending, ANoisyWorkloadIsGivenUpEarlyOrHeldToItsOwnNoise) {
  int given_up = 0;
  int widened = 0;
  for (uint32_t seed = 0; seed < 10; ++seed) {
    ScriptedJob job;
    job.recorded = job.base = job.now = noisy(100, 0.2, seed);
    given_up += job.check().report.workloads[0].undecided() && job.requests.size() < 30 ? 1 : 0;
    job.job.policy.tolerances = {{.rate = kAutomatic}};
    const WorkloadResult result = job.check().report.workloads[0];
    if (!result.passed() || result.metrics[0].tolerance <= 0.03) continue;
    ++widened;
    EXPECT_THAT(result.notes, Contains(HasSubstr("is ruled out")));
  }
  EXPECT_GE(given_up, 5);
  EXPECT_GE(widened, 5);
}

TEST(Spending, AnAutomaticToleranceKeepsItsFloorOnAQuietRunner) {
  ScriptedJob job;
  job.job.policy.tolerances = {{.rate = 0.1}, {.rate = kAutomatic}};
  job.now = steady(93);
  EXPECT_EQ(job.check().report.workloads[0].status, Status::Pass);
  job.now = steady(87);
  EXPECT_EQ(job.check().report.workloads[0].status, Status::Regressed);
}

/// The profiler adds `overhead` of the usual time.
Program profiled(double rate, double overhead = 0.1) {
  return [=](const Request& request, int /*nth*/) {
    if (request.purpose != Purpose::Kernels) return rate_sample(rate);
    Sample sample = rate_sample(rate, {{"gemm", 60'000}});
    sample.metrics.clear();
    sample.profiled_metrics["rate"] = 1 / (1 / rate + overhead / 100);
    return sample;
  };
}

ScriptedJob auto_profiled(double overhead = 0.1) {
  ScriptedJob job;
  job.profile(Profiling::Auto);
  job.recorded = job.base = job.now = profiled(100, overhead);
  return job;
}

TEST(AutomaticProfiling, ScreensKernelsAndRateWithOneExecution) {
  ScriptedJob job = auto_profiled();
  job.now = profiled(99);
  const auto [report, run] = job.check();
  EXPECT_EQ(job.requests.size(), 1);
  const MetricResult& rate = report.workloads[0].metrics[0];
  EXPECT_EQ(report.workloads[0].status, Status::Pass);
  EXPECT_TRUE(rate.profiled);
  EXPECT_NEAR(rate.now.value_or(0), 99, 1e-6);
  EXPECT_NEAR(baseline_of(run.workloads[0], {}, {}).typical.metrics["rate"], 99, 1e-6);
}

TEST(AutomaticProfiling, RestsARedRateOnExecutionsWithoutTheProfiler) {
  ScriptedJob job = auto_profiled();
  job.now = profiled(90);
  const WorkloadResult result = job.check().report.workloads[0];
  EXPECT_EQ(result.status, Status::Regressed);
  EXPECT_FALSE(result.metrics[0].profiled);
  job.now = [](const Request& request, int nth) {
    return profiled(100, request.side == Side::New ? 0.4 : 0.1)(request, nth);
  };
  EXPECT_EQ(job.check().report.workloads[0].status, Status::Pass);
}

TEST(AutomaticProfiling, TakesTwoExecutionsIfTheProfilerDrownsTheRateOrTheBaselineIsOlder) {
  ScriptedJob drowned = auto_profiled(2);
  drowned.check();
  EXPECT_EQ(drowned.requests.size(), 2);
  ScriptedJob older = auto_profiled();
  older.edit = [](CheckJob& job) {
    job.precedents.baselines["w"].typical.profiled_metrics.clear();
  };
  older.check();
  EXPECT_EQ(older.requests.size(), 2);
}

TEST(AutomaticProfiling, StillBlamesACrashOnTheChange) {
  ScriptedJob job = auto_profiled();
  job.now = always(crash());
  EXPECT_TRUE(job.check().report.workloads[0].has_new_failure());
}

TEST(Spending, ABaselineOutvotesAnUnluckyFirstTuning) {
  ScriptedJob job;
  job.workload().prepare.words = {"tune"};
  const auto tuned = [](const Request& request, int) {
    return rate_sample(request.preparation == 0 ? 90 : 100);
  };
  EXPECT_NEAR(baseline_of(job.run_of(tuned).workloads[0], {}, {}).typical.metrics["rate"], 100,
              1e-9);
}

TEST(Paths, MatchAsGitHubsFiltersDo) {
  for (const char* glob :
       {"docs", "docs/", "./docs/**", "**.md", "**/*.md", "docs/*/a.md", "d?cs", "**/api"})
    EXPECT_TRUE(path_matches(glob, "docs/api/a.md")) << glob;
  for (const char* glob : {"doc", "*.md", "api", "docs/*.md", "docs/api/a.md/b"})
    EXPECT_FALSE(path_matches(glob, "docs/api/a.md")) << glob;
  EXPECT_TRUE(path_matches("**/*.md", "README.md"));
  EXPECT_FALSE(path_matches("*", "../src/a.cpp"));
}

}  // namespace
}  // namespace kernelgate
