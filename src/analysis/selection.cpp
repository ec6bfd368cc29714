#include "analysis/selection.h"

#include <algorithm>
#include <map>

#include "analysis/repetition.h"
#include "util/text.h"

namespace kernelgate {
namespace {

template <typename Item, typename Predicate>
std::vector<bool> marks(const std::vector<Item>& items, Predicate is_selected) {
  std::vector<bool> result(items.size());
  std::transform(items.begin(), items.end(), result.begin(), is_selected);
  return result;
}

Selection uniform_selection(const Trace& trace, bool selected) {
  Selection selection;
  for (const ProcessTrace& process : trace.processes) {
    selection.processes.push_back({std::vector(process.dispatches.size(), selected),
                                   std::vector(process.copies.size(), selected), std::nullopt});
  }
  return selection;
}

/// The dispatches of one process on one device, which repeat by themselves.
struct Lane {
  size_t process = 0;
  std::vector<uint32_t> dispatches;
  std::optional<Repetition> repetition;
  int64_t total_ns = 0;
  int64_t repeated_ns = 0;
};

std::vector<Lane> lanes_of(const Trace& trace) {
  std::vector<Lane> lanes;
  for (size_t p = 0; p < trace.processes.size(); ++p) {
    const auto& dispatches = trace.processes[p].dispatches;
    std::map<uint32_t, std::vector<uint32_t>> by_device;
    for (uint32_t i = 0; i < dispatches.size(); ++i)
      by_device[trace.variants[dispatches[i].variant].device].push_back(i);
    for (auto& [device, indices] : by_device) {
      Lane lane{p, std::move(indices)};
      // Names, not launch shapes: in decoding a grid can grow with every token.
      std::vector<uint32_t> names;
      std::vector<int64_t> times;
      for (const uint32_t i : lane.dispatches) {
        names.push_back(trace.variants[dispatches[i].variant].name);
        lane.total_ns += times.emplace_back(dispatches[i].time.length());
      }
      lane.repetition = dominant_repetition(names, times);
      const Repetition repeated = lane.repetition.value_or(Repetition{});
      for (size_t i = repeated.start; i < repeated.end(); ++i) lane.repeated_ns += times[i];
      lanes.push_back(std::move(lane));
    }
  }
  return lanes;
}

/// How many iterations all repeating lanes have, or zero if they don't share one rhythm.
size_t common_count(const std::vector<Lane>& lanes) {
  int64_t total_ns = 0;
  int64_t repeated_ns = 0;
  size_t fewest = SIZE_MAX;
  size_t most = 0;
  for (const Lane& lane : lanes) {
    total_ns += lane.total_ns;
    repeated_ns += lane.repeated_ns;
    if (!lane.repetition) continue;
    fewest = std::min(fewest, lane.repetition->count);
    most = std::max(most, lane.repetition->count);
  }
  return repeated_ns * 2 > total_ns && most < 2 * fewest ? fewest : 0;
}

std::optional<Selection> select_steady(const Trace& trace, size_t skip) {
  const auto lanes = lanes_of(trace);
  const size_t count = common_count(lanes);
  if (count <= skip) return std::nullopt;

  Selection selection = uniform_selection(trace, false);
  selection.iterations = count - skip;
  Interval span{INT64_MAX, 0};
  for (const Lane& lane : lanes) {
    if (!lane.repetition) continue;
    const size_t end = lane.repetition->end();
    for (size_t i = end - (count - skip) * lane.repetition->period; i < end; ++i) {
      const Interval& time = trace.processes[lane.process].dispatches[lane.dispatches[i]].time;
      selection.processes[lane.process].dispatches[lane.dispatches[i]] = true;
      span = {std::min(span.start, time.start), std::max(span.end, time.end)};
    }
  }

  const auto starts_inside = [&](const Event& event) {
    return span.start <= event.time.start && event.time.start < span.end;
  };
  for (const Lane& lane : lanes) {
    if (lane.repetition) continue;
    for (const uint32_t i : lane.dispatches) {
      selection.processes[lane.process].dispatches[i] =
          starts_inside(trace.processes[lane.process].dispatches[i]);
    }
  }
  for (size_t p = 0; p < trace.processes.size(); ++p) {
    selection.processes[p].copies = marks(trace.processes[p].copies, starts_inside);
    selection.processes[p].host_time.emplace(std::vector{span});
  }
  return selection;
}

/// The ranges whose name matches, without those nested in another of them, in order.
std::vector<Interval> outermost_matches(const Trace& trace, const ProcessTrace& process,
                                        const std::string& glob) {
  std::vector<Interval> matches;
  for (const HostSpan& range : process.ranges) {
    if (glob_matches(glob, trace.names[range.name])) matches.push_back(range.time);
  }
  std::ranges::sort(matches, {},
                    [](const Interval& range) { return std::pair(range.start, -range.end); });
  std::vector<Interval> outermost;
  for (const Interval& range : matches) {
    if (outermost.empty() || range.end > outermost.back().end) outermost.push_back(range);
  }
  return outermost;
}

std::optional<Selection> select_region(const Trace& trace, std::span<const Ownership> owners,
                                       const Window& window) {
  Selection selection = uniform_selection(trace, false);
  bool has_kernels = false;
  for (size_t p = 0; p < trace.processes.size(); ++p) {
    const ProcessTrace& process = trace.processes[p];
    auto matches = outermost_matches(trace, process, window.region);
    matches.erase(matches.begin(),
                  matches.begin() + std::min<int64_t>(window.skip, std::ssize(matches)));
    selection.iterations = std::max(selection.iterations.value_or(0), std::ssize(matches));

    Selection::Process& selected = selection.processes[p];
    const IntervalSet& inside = selected.host_time.emplace(std::move(matches));
    const auto is_inside = [&](const Owner& owner) {
      return owner.range != kNoRange && inside.contains(process.ranges[owner.range].time);
    };
    if (process.ranges.empty()) continue;
    selected.dispatches = marks(owners[p].dispatches, is_inside);
    selected.copies = marks(owners[p].copies, is_inside);
    has_kernels = has_kernels || std::ranges::any_of(owners[p].dispatches, is_inside);
  }
  return has_kernels ? std::optional(std::move(selection)) : std::nullopt;
}

}  // namespace

Selection select_all(const Trace& trace) {
  return uniform_selection(trace, true);
}

std::optional<Selection> select_window(const Trace& trace, std::span<const Ownership> owners,
                                       const Window& window) {
  if (window.kind == Window::Kind::All) return select_all(trace);
  if (!trace.totals.empty()) return std::nullopt;
  if (window.kind == Window::Kind::Steady)
    return select_steady(trace, static_cast<size_t>(window.skip));
  return select_region(trace, owners, window);
}

}  // namespace kernelgate
