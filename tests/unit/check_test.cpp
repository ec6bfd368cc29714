#include "gate/check/check.h"

#include <gmock/gmock.h>

#include "gate/baselines/measure_run.h"

namespace kernelgate {
namespace {

using testing::HasSubstr;

/// One workload whose baseline is a rate of 100, on a machine that a test scripts.
class Check : public testing::Test {
 protected:
  Check() {
    Workload& workload = job.workloads.emplace_back();
    workload.id = "w";
    workload.metrics = {{"rate"}};
    workload.profiler = Profiler::None;
    record_baselines();
  }

  void record_baselines() {
    const auto steady = [](const Request&) { return Sample{.metrics = {{"rate", 100}}}; };
    for (const WorkloadRun& run : measure_run(job, {}, steady).workloads)
      job.precedents.baselines[run.id] = baseline_of(run, {}, Rules({}, run, ""));
  }

  void add_control() {
    job.control = job.workloads[0];
    job.control->id = kControlId;
    record_baselines();
  }

  /// `rate` gets the request and the number of executions before it. Zero is a crash.
  WorkloadResult run(const std::function<double(const Request&, size_t)>& rate) {
    requests.clear();
    const auto execute = [&](const Request& request) {
      const double value = rate(request, requests.size());
      requests.push_back(request);
      return value > 0 ? Sample{.seconds = 10, .metrics = {{"rate", value}}}
                       : Sample{Outcome::Error, "crashed"};
    };
    return check(job, {execute,
                       [&] {
                         ++base_builds;
                         return BaseBuild{base};
                       }})
        .report.workloads.at(0);
  }

  WorkloadResult run(double base_rate, double new_rate) {
    return run([&](const Request& request, size_t) {
      return request.side == Side::Base ? base_rate : new_rate;
    });
  }

  CheckJob job;
  BaseBuild::State base = BaseBuild::State::Ready;
  int base_builds = 0;
  std::vector<Request> requests;
};

TEST_F(Check, AQuietPassTakesOneExecutionAndSaysWhatItWouldCatch) {
  const WorkloadResult result = run(100, 99);
  EXPECT_EQ(result.status, Status::Pass);
  EXPECT_EQ(requests.size(), 1);
  EXPECT_EQ(base_builds, 0);
  EXPECT_THAT(result.metrics.at(0).detectable,
              testing::Optional(testing::AllOf(testing::Gt(0.03), testing::Lt(0.06))));
}

TEST_F(Check, APassingDisturbanceNeedsNoBaseBuild) {
  EXPECT_EQ(run([](const Request&, size_t before) { return before == 0 ? 30 : 100; }).status,
            Status::Pass);
  EXPECT_EQ(base_builds, 0);
}

TEST_F(Check, ADisturbedScreeningExecutionDoesNotInflateTheLoss) {
  const WorkloadResult result = run([](const Request& request, size_t before) {
    return before == 0 ? 20 : request.side == Side::Base ? 100 : 90;
  });
  EXPECT_EQ(result.status, Status::Regressed);
  EXPECT_THAT(result.change, testing::Optional(testing::DoubleNear(-0.1, 1e-9)));
}

TEST_F(Check, ABlatantRedTakesAboutTenExecutions) {
  for (job.seed = 0; job.seed < 20; ++job.seed) {
    EXPECT_EQ(run(100, 80).status, Status::Regressed);
    EXPECT_THAT(requests.size(), testing::AllOf(testing::Ge(9), testing::Le(11)));
  }
}

TEST_F(Check, AGainTakesAtMostFourFurtherExecutionsUnlessMoreAreAskedFor) {
  WorkloadResult result = run(100, 120);
  EXPECT_EQ(result.status, Status::Improved);
  EXPECT_EQ(result.flags, std::set{Flag::Unconfirmed});
  EXPECT_LE(requests.size(), 5);
  job.pairing = {.always = true, .least_rounds = 6};
  result = run(100, 120);
  EXPECT_EQ(result.status, Status::Improved);
  EXPECT_THAT(result.flags, testing::IsEmpty());
  EXPECT_EQ(std::pair(result.new_executions, result.base_executions), std::pair(6, 6));
}

TEST_F(Check, ASlowdownOfOneExecutionInThreeIsNoPassOnceItShows) {
  job.pairing = {.always = true, .least_rounds = 30};
  for (const auto state : {BaseBuild::State::Ready, BaseBuild::State::Absent}) {
    base = state;
    size_t taken = 0;
    EXPECT_FALSE(run([&](const Request& request, size_t) {
                   return request.side == Side::New && ++taken % 3 == 0 ? 50 : 100;
                 }).passed());
  }
}

TEST_F(Check, TheSeedAloneDecidesTheOrder) {
  const auto order = [&](uint32_t seed) {
    job.seed = seed;
    run(100, 90);
    std::string sides;
    for (const Request& request : requests) sides += name_of(request.side)[0];
    return sides;
  };
  EXPECT_EQ(order(1), order(1));
  EXPECT_NE(order(1), order(2));
}

TEST_F(Check, PairingEverythingSeesWhatAStaleBaselineHides) {
  EXPECT_EQ(run(110, 100).status, Status::Pass);
  job.pairing.always = true;
  EXPECT_EQ(run(110, 100).status, Status::Regressed);
}

TEST_F(Check, WithABaseNoBaselineIsNeeded) {
  job.precedents.baselines.clear();
  EXPECT_EQ(run(100, 100).status, Status::Pass);
  EXPECT_EQ(run(100, 110).status, Status::Improved);
  EXPECT_EQ(run(100, 90).status, Status::Regressed);
  EXPECT_EQ(run(0, 90).status, Status::New);
}

TEST_F(Check, ACrashFailsUnlessTheBaseSharesIt) {
  EXPECT_TRUE(run(100, 0).fails());
  EXPECT_FALSE(run(0, 0).fails());
  EXPECT_THAT(run([](const Request&, size_t before) { return before == 0 ? 0 : 100; }).flags,
              testing::ElementsAre(Flag::Flaky));
}

TEST_F(Check, AnUnluckyTuningIsOutlasted) {
  job.workloads[0].prepare.words = {"tune"};
  const auto unlucky = [](const Request& request, size_t) {
    return request.side == Side::New && request.preparation < 2 ? 90 : 100;
  };
  EXPECT_EQ(run(unlucky).status, Status::Pass);
  EXPECT_EQ(run(100, 90).status, Status::Regressed);
  EXPECT_TRUE(std::ranges::any_of(requests, [](const Request& request) {
    return request.side == Side::Base && request.preparation > 0;
  }));
}

TEST_F(Check, ASlowdownOfMostExecutionsBesideAQuietBaseIsNoPass) {
  job.pairing.always = true;
  job.pairing.least_rounds = 12;
  size_t taken = 0;
  const WorkloadResult result = run([&](const Request& request, size_t) {
    return request.side == Side::Base || taken++ % 4 == 0 ? 100 : 80;
  });
  EXPECT_THAT(result.status, testing::AnyOf(Status::Regressed, Status::Inconclusive));
}

TEST_F(Check, AloneASteadySlowdownIsRedAndAnErraticOneIsNot) {
  base = BaseBuild::State::Absent;
  EXPECT_EQ(run(0, 90).status, Status::Regressed);
  const WorkloadResult erratic = run(
      [](const Request&, size_t before) { return 90 - static_cast<double>(before * 7 % 5) * 12; });
  EXPECT_EQ(erratic.status, Status::Inconclusive);
  EXPECT_THAT(erratic.reason, HasSubstr("erratic"));
}

TEST_F(Check, AMovedControlWithNoPeersConvictsNoOne) {
  base = BaseBuild::State::Absent;
  add_control();
  const auto rates = [&](double control, double workload) {
    return run([&](const Request& request, size_t) {
      return request.workload->id == kControlId ? control : workload;
    });
  };
  EXPECT_EQ(rates(100, 90).status, Status::Regressed);
  EXPECT_THAT(rates(90, 60).reason, HasSubstr("the machine itself"));
  EXPECT_EQ(rates(110, 100).status,
            Status::Inconclusive);  // A faster machine would hide a slowdown.
}

TEST_F(Check, ASpentBudgetIsNeverAPass) {
  job.policy.budget.rounds = 1;
  EXPECT_EQ(run(100, 90).status, Status::Inconclusive);
  job.policy.budget = {.time_s = 25};
  EXPECT_THAT(run(100, 90).reason, HasSubstr("budget.time"));
  EXPECT_LE(requests.size(), 5);
  job.precedents.baselines.clear();
  job.policy.budget = {.rounds = 0};
  EXPECT_EQ(run(100, 100).status, Status::Inconclusive);
}

}  // namespace
}  // namespace kernelgate
