#include "analysis/soundness.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "analysis/summarize.h"

namespace kernelgate {
namespace {

constexpr Window::Kind kPerStep = Window::Kind::Steady;
constexpr size_t kKernelsPerStep = 4;
constexpr int64_t kStepNs = 2'000'000;

enum class Sign { Launches, DispatchIds };

/// Marked steps of four kernels, which take 100, 200, 300 and 400 microseconds. `keep` is asked for
/// each dispatch's number, and may change the dispatch.
Trace stepped_trace(size_t steps, Sign sign, const std::function<bool(size_t, Dispatch&)>& keep) {
  Trace trace{.names = {"a", "b", "c", "d", "hipLaunchKernel", "step"},
              .devices = {Device{}},
              .iteration_ranges = "step"};
  for (uint32_t name = 0; name < kKernelsPerStep; ++name)
    trace.variants.push_back({.name = name, .stream = 1});
  ProcessTrace& process = trace.processes.emplace_back();
  process.ids_are_consecutive = sign == Sign::DispatchIds;
  uint32_t id = 0;
  for (size_t step = 0; step < steps; ++step) {
    const int64_t start = 5'000'000'000 + static_cast<int64_t>(step) * kStepNs;
    process.ranges.push_back({{{start, start + kStepNs - 1}, kEveryThread}, 5});
    int64_t now = start + 1000;
    for (uint32_t kernel = 0; kernel < kKernelsPerStep; ++kernel) {
      ++id;
      if (sign == Sign::Launches)
        process.api_calls.push_back({{{start + kernel, start + kernel + 1}, 1, id}, 4});
      Dispatch dispatch{{{now, now + int64_t{100'000} * (kernel + 1)}, 1, id}, kernel, id};
      now = dispatch.time.end;
      if (keep(id - 1, dispatch)) process.dispatches.push_back(dispatch);
    }
  }
  return trace;
}

Trace trace_without(const std::set<size_t>& lost, Sign sign) {
  return stepped_trace(6, sign, [&](size_t i, Dispatch&) { return !lost.contains(i); });
}

std::vector<std::pair<Flaw::Kind, bool>> flaws_in(const Trace& trace,
                                                  const Window& window = {kPerStep}) {
  std::vector<std::pair<Flaw::Kind, bool>> found;
  for (const Flaw& flaw : check_soundness(trace, window).flaws)
    found.emplace_back(flaw.kind, flaw.left_out);
  return found;
}

auto is_only(Flaw::Kind kind, bool left_out) {
  return testing::ElementsAre(testing::Pair(kind, left_out));
}

RC_GTEST_PROP(Soundness, WhatRemainsIsAsIfTheUnsoundStepsNeverRan, ()) {
  const auto steps = *rc::gen::inRange<size_t>(2, 12);
  const auto lost = *rc::gen::nonEmpty(
      rc::gen::resize(6, rc::gen::container<std::vector<size_t>>(rc::gen::resize(
                             100, rc::gen::inRange<size_t>(0, steps * kKernelsPerStep)))));
  const bool zeroed = *rc::gen::arbitrary<bool>();
  const Sign sign = zeroed && *rc::gen::arbitrary<bool>() ? Sign::DispatchIds : Sign::Launches;
  const Trace trace = stepped_trace(steps, sign, [&](size_t i, Dispatch& dispatch) {
    if (std::ranges::count(lost, i) == 0) return true;
    dispatch.time = {};
    return zeroed;
  });
  std::set<size_t> unsound;
  for (const size_t i : lost) unsound.insert(i / kKernelsPerStep);
  const auto left = static_cast<int64_t>(steps - unsound.size());

  const Soundness soundness = check_soundness(trace, {kPerStep});
  RC_ASSERT(!soundness.flaws.empty());
  RC_ASSERT(soundness.mended.has_value() == (left > (unsound.contains(0) ? 0 : 1)));
  if (!soundness.mended) return;
  const Summary summary = summarize(*soundness.mended, {.window = {kPerStep}});
  RC_ASSERT(summary.iterations.value_or(0) == left);
  RC_ASSERT(summary.kernel_ns == left * 1'000'000);
  const auto& dispatches = soundness.mended->processes[0].dispatches;
  RC_ASSERT(dispatches.back().time.end - dispatches.front().time.start ==
            (left - 1) * kStepNs + 1'000'000);
}

TEST(Soundness, ACompleteTraceHasNoFlaw) {
  EXPECT_THAT(flaws_in(trace_without({}, Sign::Launches)), testing::IsEmpty());
  EXPECT_THAT(flaws_in(trace_without({}, Sign::DispatchIds)), testing::IsEmpty());
}

TEST(Soundness, AGapInTheIdsCostsItsStep) {
  EXPECT_THAT(flaws_in(trace_without({9}, Sign::DispatchIds)),
              is_only(Flaw::Kind::MissingIds, true));
}

TEST(Soundness, AKernelThatEveryStepLostCannotBeLeftOut) {
  const std::set<size_t> lost{1, 5, 9, 13, 17, 21};
  EXPECT_THAT(flaws_in(trace_without(lost, Sign::DispatchIds)),
              is_only(Flaw::Kind::MissingIds, false));
  EXPECT_THAT(flaws_in(trace_without(lost, Sign::Launches)),
              is_only(Flaw::Kind::LostLaunches, false));
}

TEST(Soundness, NothingIsLeftOutOfTotals) {
  EXPECT_THAT(flaws_in(trace_without({9}, Sign::Launches), {}),
              is_only(Flaw::Kind::LostLaunches, false));
}

TEST(Soundness, AStepThatDidOtherWorkCannotBeLeftOut) {
  Trace trace = trace_without({}, Sign::Launches);
  const int64_t start = trace.processes[0].ranges[0].time.start;
  trace.processes[0].api_calls.push_back({{{start + 9, start + 10}, 1, 99}, 4});
  EXPECT_THAT(flaws_in(trace), is_only(Flaw::Kind::LostLaunches, false));
}

TEST(Soundness, LeadingStepsWithoutKernelsAreLeftOutUnlessTheyAreSkipped) {
  const Trace trace = trace_without({0, 1, 2, 3}, Sign::DispatchIds);
  EXPECT_THAT(flaws_in(trace), is_only(Flaw::Kind::EmptySteps, true));
  EXPECT_THAT(flaws_in(trace, {kPerStep, "", 1}), testing::IsEmpty());
}

TEST(Soundness, ALaunchDuringAStreamCaptureNeedsNoRecord) {
  Trace trace = trace_without({}, Sign::Launches);
  trace.names.insert(trace.names.end(), {"hipStreamBeginCapture", "hipStreamEndCapture"});
  for (const HostSpan& call : {HostSpan{{{10, 11}, 1, 97}, 6}, HostSpan{{{20, 21}, 1, 98}, 4},
                               HostSpan{{{30, 31}, 1, 99}, 7}})
    trace.processes[0].api_calls.push_back(call);
  EXPECT_THAT(flaws_in(trace), testing::IsEmpty());
}

TEST(Soundness, LaunchesAreNotLostIfTheirKernelsHaveOtherIds) {
  const Trace trace = stepped_trace(6, Sign::Launches, [](size_t, Dispatch& dispatch) {
    dispatch.correlation += 1000;
    return true;
  });
  EXPECT_THAT(flaws_in(trace), testing::IsEmpty());
}

TEST(Soundness, AnOverrunCountsAsAUsualCall) {
  const Trace trace = stepped_trace(6, Sign::DispatchIds, [](size_t i, Dispatch& dispatch) {
    dispatch.time.end += i == 5 ? 3 * kStepNs : 0;
    return true;
  });
  EXPECT_THAT(flaws_in(trace, {}), is_only(Flaw::Kind::Overrun, true));
  EXPECT_EQ(summarize(check_soundness(trace, {}).mended.value_or(Trace{}), {}).kernel_ns,
            6'000'000);
}

TEST(Soundness, AKernelThatAlwaysOutlastsOthersIsNoOverrun) {
  const Trace trace = stepped_trace(6, Sign::DispatchIds, [](size_t, Dispatch& dispatch) {
    dispatch.time.end += dispatch.variant == 0 ? 1'000'000 : 0;
    return true;
  });
  EXPECT_THAT(flaws_in(trace), testing::IsEmpty());
}

TEST(Soundness, ALongCallOnAnotherStreamIsNoOverrun) {
  Trace trace = stepped_trace(6, Sign::DispatchIds, [](size_t i, Dispatch& dispatch) {
    dispatch.time.end += i == 5 ? kStepNs : 0;
    return true;
  });
  trace.variants[1].stream = 2;
  EXPECT_THAT(flaws_in(trace), testing::IsEmpty());
}

}  // namespace
}  // namespace kernelgate
