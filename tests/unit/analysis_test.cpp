#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "analysis/intervals.h"
#include "analysis/summarize.h"

namespace kernelgate {
namespace {

constexpr int64_t kHorizon = 60;

int64_t any_below(int64_t end) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<int64_t>(0, end));
}

std::vector<Interval> any_intervals() {
  std::vector<Interval> intervals(static_cast<size_t>(1 + any_below(12)));
  for (Interval& interval : intervals) {
    interval.start = any_below(kHorizon - 1);
    interval.end = interval.start + 1 + any_below(kHorizon - interval.start);
  }
  return intervals;
}

RC_GTEST_PROP(Intervals, TheUnionCountsEachMomentOnce, ()) {
  const auto intervals = any_intervals();
  int64_t covered = 0;
  for (int64_t t = 0; t < kHorizon; ++t) {
    covered +=
        std::ranges::any_of(intervals, [&](const Interval& i) { return i.start <= t && t < i.end; })
            ? 1
            : 0;
  }
  RC_ASSERT(IntervalSet(intervals).length() == covered);
}

RC_GTEST_PROP(Intervals, AnEventGoesToTheRangeItOverlapsMostAndTheInnermostOnATie, ()) {
  const auto events = any_intervals();
  const auto ranges = any_intervals();
  const auto owners = most_overlapped(events, ranges);
  for (size_t i = 0; i < events.size(); ++i) {
    const auto merit = [&](const Interval& range) {
      return std::pair(overlap(events[i], range), -range.length());
    };
    const auto best = merit(std::ranges::max(ranges, {}, merit));
    RC_ASSERT((best.first == 0) == (owners[i] == kNoRange));
    if (best.first > 0) RC_ASSERT(merit(ranges.at(owners[i])) == best);
  }
}

RC_GTEST_PROP(Regions, PlusUnrangedEqualTheTotal, (bool by_launch, bool grouped, bool windowed)) {
  Trace trace{
      .names = {"a 1", "a 2", "b"}, .devices = {{}}, .variants = {{0}, {2}}, .processes = {{}, {}}};
  const auto any_event = [](const Interval& time) {
    return Event{time, static_cast<uint32_t>(any_below(2)), static_cast<uint32_t>(any_below(6))};
  };
  for (ProcessTrace& process : trace.processes) {
    for (const Interval& time : any_intervals())
      process.ranges.push_back({any_event(time), static_cast<uint32_t>(any_below(3))});
    for (const Interval& time : any_intervals())
      process.dispatches.push_back({any_event(time), static_cast<uint32_t>(any_below(2))});
    for (const Interval& time : any_intervals()) process.copies.push_back(any_event(time));
  }
  const Summary summary =
      summarize(trace, {windowed ? Window{Window::Kind::Region, "a*"} : Window{},
                        by_launch ? Attribution::Launch : Attribution::Overlap, grouped});
  GpuTime sum = summary.unranged;
  for (const RegionSummary& region : summary.regions) {
    sum = {sum.kernel_ns + region.gpu.kernel_ns, sum.copy_ns + region.gpu.copy_ns};
    RC_ASSERT(0 <= region.exclusive_wall_ns && region.exclusive_wall_ns <= region.wall_ns);
  }
  RC_ASSERT(summary.unranged.kernel_ns >= 0 && summary.unranged.copy_ns >= 0);
  RC_ASSERT(sum.kernel_ns == summary.kernel_ns && sum.copy_ns == summary.copy_ns);
}

}  // namespace
}  // namespace kernelgate
