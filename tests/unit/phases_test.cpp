#include <gmock/gmock.h>

#include "planned_trace.h"
#include "store/baselines.h"

namespace kernelgate {
namespace {

using testing::Contains;
using testing::HasSubstr;

PlannedPhase decode(int iterations, double gemm_ns = 60'000) {
  return {{{"gemm", gemm_ns}, {"softmax", 30'000}, {"add", 10'000}}, iterations};
}

PlannedPhase convnet(int iterations, double conv_ns = 4000) {
  return {{{"conv", conv_ns}, {"relu", 1000}}, iterations};
}

PlannedPhase single(const std::string& name, double ns, int calls = 1, uint32_t grid = 0) {
  return {{{name, ns, grid}}, calls};
}

/// The same three kernels at launch shapes that depend on the batch.
PlannedPhase batched(uint32_t batch, int iterations, double factor = 1) {
  return {{{"gemm", 6000.0 * batch * factor, batch},
           {"softmax", 3000.0 * batch, batch},
           {"add", 1000.0 * batch, batch}},
          iterations};
}

std::string blamed(const Plan& base, const Plan& now) {
  return blamed_in(verdict_on(base, now));
}

TEST(Phases, ASlowerPrefillIsRedAndNamedWithItsPhase) {
  const auto result =
      verdict_on({single("prefill", 1.2e6), decode(20)}, {single("prefill", 1.92e6), decode(20)});
  EXPECT_EQ(blamed_in(result), "prefill");
  EXPECT_EQ(result.kernels[0].phase, "outside loops");
  EXPECT_DOUBLE_EQ(result.kernels[0].delta_ns, 720'000);
}

TEST(Phases, AddUpToAllKernelTime) {
  const Plan plan{single("prefill", 1.2e6), decode(20), convnet(200), single("copy_out", 9000)};
  double sum = 0;
  for (const PhaseResult& phase : verdict_on(plan, plan).phases) sum += phase.base_ns;
  EXPECT_DOUBLE_EQ(sum, 1.2e6 + 20 * 100'000 + 200 * 5000 + 9000);
}

TEST(Phases, APrefillWithTheKernelsOfDecodingIsToldByItsShapes) {
  EXPECT_EQ(blamed({batched(16, 1), batched(1, 40)}, {batched(16, 1, 1.6), batched(1, 40)}),
            "gemm");
  EXPECT_EQ(blamed({batched(16, 1), batched(1, 40)}, {batched(16, 1), batched(1, 10)}), "pass");
}

TEST(Phases, LoopsOfOneModelAtTwoBatchesAreComparedApart) {
  EXPECT_EQ(blamed({batched(1, 50), batched(8, 10)}, {batched(1, 10), batched(8, 50)}), "pass");
  EXPECT_EQ(blamed({batched(1, 50), batched(8, 10)}, {batched(1, 50, 1.3), batched(8, 10, 0.7)}),
            "gemm");
}

TEST(Phases, ALoopThatOvertakesAnotherIsStillComparedWithItself) {
  EXPECT_EQ(blamed({decode(20), convnet(200)}, {decode(20), convnet(200, 19'000)}), "conv");
  EXPECT_EQ(blamed({decode(20), convnet(420)}, {decode(20), convnet(420, 3000)}), "improved");
}

TEST(Phases, AnExtraCallInASecondLoopIsRed) {
  PlannedPhase more = convnet(200);
  more.body.push_back({"conv", 4000});
  EXPECT_EQ(blamed({decode(20), convnet(200)}, {decode(20), more}), "conv");
}

TEST(Phases, AKernelThatMattersOnlyInItsSumOverPhasesIsRed) {
  const auto plan = [](double norm) {
    return Plan{single("prefill", 1e6),
                single("norm", 90'000 * norm),
                single("embed", 1000),
                {{{"conv", 20'000}, {"norm", 3000 * norm}}, 30},
                decode(20)};
  };
  EXPECT_EQ(blamed(plan(1), plan(1.3)), "norm");
}

TEST(Phases, ALongerTuningIsStatedAndNotRed) {
  const auto result = verdict_on({single("gemm", 70'000, 200), decode(200)},
                                 {single("gemm", 70'000, 600), decode(200)});
  EXPECT_EQ(result.status, Status::Pass);
  EXPECT_THAT(result.notes, Contains(HasSubstr("ms in calls that only the change makes")));
}

TEST(Phases, ATunerMayTryMoreOrFewerCandidates) {
  const auto plan = [](uint32_t candidates, bool by_name) {
    Plan tuning;
    for (uint32_t i = 1; i <= candidates; ++i)
      tuning.push_back(by_name ? single(fmt::format("gemm<{}>", i), 50'000 * i, 10)
                               : single("gemm", 50'000 * i, 10, i));
    tuning.push_back(decode(50));
    return tuning;
  };
  for (const bool by_name : {false, true}) {
    EXPECT_EQ(blamed(plan(3, by_name), plan(8, by_name)), "pass") << by_name;
    EXPECT_EQ(blamed(plan(8, by_name), plan(3, by_name)), "pass") << by_name;
  }
}

TEST(Phases, NewWorkOutsideLoopsIsRedUnlessItPaysForItself) {
  const auto result = verdict_on({decode(20)}, {single("repack", 300'000), decode(20)});
  EXPECT_EQ(result.status, Status::Regressed);
  EXPECT_EQ(result.kernels[0].name, "repack");
  EXPECT_EQ(blamed({decode(20)}, {single("repack", 300'000), decode(20, 30'000)}), "improved");
}

TEST(Phases, AColdFirstIterationIsSetApart) {
  EXPECT_EQ(blamed({decode(1, 6e5), decode(99)}, {decode(1, 6e5), decode(19)}), "pass");
  const auto colder = verdict_on({decode(1, 6e5), decode(19)}, {decode(1, 9e5), decode(19)});
  EXPECT_EQ(colder.status, Status::Pass);
  EXPECT_THAT(colder.notes, Contains(HasSubstr("rose by 300.00 µs")));
}

/// Decoding with a `flush` after each of the given numbers of iterations.
Plan with_flushes(const std::vector<int>& runs, double flush_ns = 200'000) {
  Plan plan;
  for (const int run : runs) plan.insert(plan.end(), {decode(run), single("flush", flush_ns)});
  plan.push_back(decode(4));
  return plan;
}

TEST(Phases, RareKernelsInALoopCount) {
  EXPECT_EQ(blamed(with_flushes({7, 12, 9}), with_flushes({7, 12, 9}, 300'000)), "flush");
  EXPECT_EQ(blamed(with_flushes({7, 12, 9}), with_flushes({3, 4, 7, 5, 4, 5})), "flush");
  EXPECT_EQ(blamed({decode(44)}, with_flushes({10, 10, 10, 10})), "flush");
}

TEST(Phases, ARareKernelDoesNotMakeAShorterRunRed) {
  EXPECT_EQ(blamed(with_flushes({80}), with_flushes({16})), "pass");
  EXPECT_EQ(blamed(with_flushes({10, 10, 10, 10, 10, 10, 10}), with_flushes({10, 10})), "pass");
}

TEST(Phases, StepsAreNotComparedWithTheLayersOfStepsThatStoppedRepeating) {
  const auto plan = [](bool regular, double attention_ns) {
    Plan steps;
    for (int step = 0; step < 6; ++step) {
      steps.push_back({{{"embed", 9000}, {"rope", 9000}, {"attention", attention_ns}}});
      steps.push_back(convnet(30));
      steps.push_back(single(regular ? "sample" : fmt::format("sample<{}>", step), 1000));
    }
    return steps;
  };
  EXPECT_EQ(blamed(plan(true, 50'000), plan(false, 50'000)), "pass");
  EXPECT_EQ(blamed(plan(false, 50'000), plan(true, 50'000)), "pass");
  EXPECT_EQ(blamed(plan(true, 50'000), plan(false, 60'000)), "attention");
}

/// Training that evaluates after every so many steps, with the GEMM of the steps.
Plan training(int epochs, int steps, double gemm_ns = 60'000) {
  Plan plan;
  for (int epoch = 0; epoch < epochs; ++epoch) {
    plan.push_back({{{"gemm", gemm_ns}, {"backward", 90'000}, {"adam", 20'000}}, steps});
    plan.push_back({{{"gemm", gemm_ns}, {"argmax", 500}}});
  }
  return plan;
}

TEST(Phases, AStepIsNeverComparedWithAnEpoch) {
  for (const Plan& base : {training(1, 30), training(2, 10), training(6, 10), training(3, 20)}) {
    for (const auto& [epochs, steps] : {std::pair(1, 30), {2, 10}, {6, 10}, {4, 20}}) {
      SCOPED_TRACE(fmt::format("{} phases, then {} epochs of {}", base.size(), epochs, steps));
      EXPECT_EQ(blamed(base, training(epochs, steps)), "pass");
      EXPECT_EQ(blamed(base, training(epochs, steps, 80'000)), "gemm");
    }
  }
}

TEST(Phases, IterationsThatGrowAreComparedOverThoseThatBothSidesRan) {
  const auto tokens = [](int count, double factor) {
    Plan plan;
    for (int i = 0; i < count; ++i)
      plan.push_back(
          {{{"gemm", 60'000}, {"attention", factor * (20'000 + 1000 * i)}, {"add", 9000}}});
    return plan;
  };
  EXPECT_EQ(blamed(tokens(30, 1), tokens(60, 1)), "pass");
  EXPECT_EQ(blamed(tokens(60, 1), tokens(30, 1.3)), "attention");
}

TEST(Phases, ATuningWithAFlushMayChangeItsCandidatesOrBeCached) {
  const auto plan = [](int candidates) {
    Plan tuning;
    for (int i = 1; i <= candidates; ++i)
      tuning.push_back({{{"flush", 9000}, {"gemm", 50'000.0 * i}}, 30});
    tuning.push_back(decode(20));
    return tuning;
  };
  EXPECT_EQ(blamed(plan(3), plan(5)), "pass");
  EXPECT_EQ(blamed(plan(3), plan(0)), "pass");
}

TEST(Phases, AWarmUpMayGo) {
  EXPECT_EQ(blamed({batched(4, 5), batched(1, 40)}, {batched(1, 40)}), "pass");
}

TEST(Phases, AStallThatRecursIsRed) {
  const PlannedPhase stall = single("", 2e6);
  EXPECT_EQ(
      blamed({decode(100)}, {decode(25), stall, decode(25), stall, decode(25), stall, decode(25)}),
      "regressed");
}

TEST(Phases, AChangeInIterationsIsStated) {
  const auto result = verdict_on({decode(20)}, {decode(40)});
  EXPECT_EQ(result.status, Status::Pass);
  EXPECT_THAT(result.notes, Contains(HasSubstr("from 20 to 40 iterations")));
}

TEST(Phases, ARunThatWasCutShortIsNoGain) {
  EXPECT_EQ(blamed({decode(20)}, {decode(5, 30'000)}), "pass");
  EXPECT_EQ(blamed({decode(20)}, {decode(1)}), "inconclusive");
  EXPECT_EQ(blamed({decode(20)}, {decode(1, 180'000)}), "gemm");
  EXPECT_EQ(blamed({decode(20), convnet(200)}, {decode(20)}), "inconclusive");
}

TEST(Phases, AGainFromAKernelThatIsGoneSaysSo) {
  const auto result = verdict_on({decode(20)}, {{{{"gemm", 60'000}, {"add", 10'000}}, 20}});
  EXPECT_EQ(result.status, Status::Improved);
  EXPECT_THAT(result.notes, Contains(HasSubstr("missing work")));
}

TEST(Phases, CallsThatAreBatchedPass) {
  const Plan apart{{{{"gemm", 20'000}, {"gemm", 20'000}, {"softmax", 9000}, {"add", 5000}}, 20}};
  const Plan together{{{{"gemm", 30'000}, {"softmax", 9000}, {"add", 5000}}, 20}};
  EXPECT_EQ(blamed(apart, together), "improved");
}

TEST(Phases, LongerIterationsAreRedUnlessAMetricJudgesThem) {
  Sample base = sample_of_trace(trace_of({decode(20)}));
  Sample now =
      sample_of_trace(trace_of({{{{"gemm", 60'000}, {"", 400'000}, {"add", 10'000}}, 20}}));
  const auto result = verdict_on(base, now);
  EXPECT_EQ(result.status, Status::Regressed);
  EXPECT_THAT(result.reason, HasSubstr("iteration time is 4.69× slower"));
  base.rows = now.rows = {{"rate"}};
  base.metrics = now.metrics = {{"rate", 100}};
  EXPECT_TRUE(verdict_on(base, now).passed());
}

TEST(Phases, AnIgnoredKernelDoesNotLengthenTheIteration) {
  const Policy policy{.tolerances = {{.match = {.kernel = "gemm"}, .ignore = true}}};
  EXPECT_EQ(verdict_on(sample_of_trace(trace_of({decode(20)})),
                       sample_of_trace(trace_of({decode(20, 200'000)})), policy)
                .status,
            Status::Pass);
}

TEST(Phases, AChosenWindowIsAllThatGates) {
  const SummaryOptions steady{.window = {Window::Kind::Steady}, .only_window = true};
  const Plan base{single("prefill", 1.2e6), decode(20)};
  EXPECT_EQ(blamed_in(verdict_on(base, {single("prefill", 9e6), decode(20)}, steady)), "pass");
  EXPECT_EQ(blamed_in(verdict_on(base, {single("prefill", 1.2e6), decode(20, 7e4)}, steady)),
            "gemm");
  EXPECT_EQ(blamed_in(verdict_on({decode(20)}, {decode(40)}, {})), "gemm");
}

TEST(Phases, SkippedIterationsAreInNoPhase) {
  const SummaryOptions skipping{.window = {Window::Kind::Steady, "", 3}};
  EXPECT_EQ(blamed_in(verdict_on({decode(20)}, {decode(3, 5e5), decode(17)}, skipping)), "pass");
}

TEST(Phases, SurviveABaseline) {
  const auto plan = [](double conv_ns, double prefill_ns) {
    return Plan{single("prefill", prefill_ns), decode(1, 2e5), decode(19), convnet(100, conv_ns)};
  };
  const Sample base = sample_of_trace(trace_of(plan(4000, 5e5)));
  const Baseline stored = baseline_of({{"w"}, {base, base, base}}, {}, {});
  const Sample read = parse_baseline(baseline_yaml(stored), "w.yaml").typical;
  const auto against = [&](const Plan& now) {
    return blamed_in(verdict_on(read, sample_of_trace(trace_of(now))));
  };
  EXPECT_EQ(against(plan(4000, 5e5)), "pass");
  EXPECT_EQ(against(plan(5000, 5e5)), "conv");
  EXPECT_EQ(against(plan(4000, 6e5)), "prefill");
}

/// What release 0.1 kept of a trace.
Sample as_first_release(const Plan& plan) {
  Sample sample = sample_of_trace(trace_of(plan));
  sample.phases.reset();
  for (auto* profile : {&sample.whole, &sample.windowed}) {
    (*profile)->shares_overlap = false;
    (*profile)->iteration_ns.reset();
    for (auto& [name, kernel] : (*profile)->kernels) kernel = kernel.unshared();
  }
  return sample;
}

TEST(Phases, ABaselineOfTheFirstReleaseGatesWhatLiesOutsideItsWindow) {
  const Sample old = as_first_release({single("prefill", 5e5), decode(20), convnet(200)});
  const auto against = [&](const Plan& now) {
    return blamed_in(verdict_on(old, sample_of_trace(trace_of(now))));
  };
  EXPECT_EQ(against({single("prefill", 5e5), decode(30), convnet(200)}), "pass");
  EXPECT_EQ(against({single("prefill", 8e5), decode(20), convnet(200)}), "prefill");
  EXPECT_EQ(against({single("prefill", 5e5), decode(20), convnet(200, 19'000)}), "conv");
}

Plan side_by_side(double gemm_ns, double copy_ns) {
  return {{{{"gemm", gemm_ns}, {"scatter", copy_ns, 0, 1}, {"add", 10'000}}, 20}};
}

TEST(Overlap, IsSharedSoThatTheKernelsAddUpToTheBusyTime) {
  const Profile profile = *sample_of_trace(trace_of(side_by_side(60'000, 40'000))).windowed;
  EXPECT_DOUBLE_EQ(profile.kernels.at("gemm").ns, 40'000);
  EXPECT_DOUBLE_EQ(profile.kernels.at("scatter").ns, 20'000);
  EXPECT_DOUBLE_EQ(profile.kernel_ns(), *profile.busy_ns);
}

TEST(Overlap, KernelsThatSlowEachOtherButFinishSoonerPass) {
  const Plan in_turn{{{{"gemm", 60'000}, {"scatter", 40'000}, {"add", 10'000}}, 20}};
  EXPECT_EQ(blamed(in_turn, side_by_side(75'000, 70'000)), "improved");
  EXPECT_EQ(verdict_on(side_by_side(60'000, 40'000), in_turn).status, Status::Regressed);
}

TEST(Overlap, AKernelIsNotBlamedForItsFasterNeighbour) {
  EXPECT_EQ(blamed(side_by_side(60'000, 50'000), side_by_side(60'000, 10'000)), "pass");
}

TEST(Overlap, IsNoGainAgainstABaselineOfTheFirstRelease) {
  const Sample old = as_first_release(side_by_side(60'000, 40'000));
  EXPECT_EQ(blamed_in(verdict_on(old, sample_of_trace(trace_of(side_by_side(60'000, 40'000))))),
            "pass");
  EXPECT_EQ(blamed_in(verdict_on(old, sample_of_trace(trace_of(side_by_side(70'000, 40'000))))),
            "gemm");
}

/// Two ranks meet in `exchange`. The second comes `late_ns` later, and its gemm takes `gemm_ns`.
Sample two_ranks(double late_ns, double gemm_ns = 400'000, double exchange_ns = 50'000) {
  const double waiting_ns = late_ns + gemm_ns - 400'000 + 100;
  const PlannedCall rest{"", 1e6 - waiting_ns};
  return sample_of_trace(trace_of_ranks(
      {{{{{"gemm", 400'000}, {"exchange", exchange_ns + waiting_ns}, {"add", 9000}, rest}, 10}},
       {{{{"", late_ns}, {"gemm", gemm_ns}, {"exchange", exchange_ns}, {"add", 9000}, rest},
         10}}}));
}

TEST(Waiting, IsKnownByRanksThatStartApartAndEndTogether) {
  EXPECT_EQ(blamed_in(verdict_on(two_ranks(0), two_ranks(300'000))), "pass");
}

TEST(Waiting, LeavesTheBlameWithTheRankThatIsSlower) {
  const auto result = verdict_on(two_ranks(0), two_ranks(0, 500'000));
  EXPECT_EQ(blamed_in(result), "gemm");
  EXPECT_EQ(result.kernels[0].rank, 1);
  EXPECT_EQ(std::ranges::count(result.kernels, Status::Regressed, &KernelResult::status), 1);
}

TEST(Waiting, DoesNotHideASlowerExchange) {
  EXPECT_EQ(blamed_in(verdict_on(two_ranks(300'000), two_ranks(0, 400'000, 80'000))), "exchange");
}

}  // namespace
}  // namespace kernelgate
