#include "analysis/selection.h"

#include <algorithm>

#include "analysis/steady.h"
#include "util/text.h"

namespace kernelgate {
namespace {

/// The ranges whose name matches, in order, without the matches that are nested in another match.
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

/// Drops the trailing iterations that hold no kernel. A profiler marks one more step after the loop
/// has ended.
void drop_idle_end(std::vector<Interval>& iterations, const ProcessTrace& process,
                   const Ownership& owners) {
  int64_t latest = INT64_MIN;
  for (const Owner& owner : owners.dispatches) {
    if (owner.range == kNoRange) continue;
    const Interval& range = process.ranges[owner.range].time;
    if (!iterations.empty() && range.end <= iterations.back().end)
      latest = std::max(latest, range.start);
  }
  while (!iterations.empty() && iterations.back().start > latest) iterations.pop_back();
}

std::optional<Selection> select_region(const Trace& trace, std::span<const Ownership> owners,
                                       const std::string& glob, int skip) {
  Selection selection = uniform_selection(trace, /*selected=*/false);
  bool has_kernels = false;
  for (size_t p = 0; p < trace.processes.size(); ++p) {
    const ProcessTrace& process = trace.processes[p];
    auto matches = outermost_matches(trace, process, glob);
    if (glob == trace.iteration_ranges) drop_idle_end(matches, process, owners[p]);
    matches.erase(matches.begin(), matches.begin() + std::min<int64_t>(skip, std::ssize(matches)));
    selection.iterations = std::max(selection.iterations.value_or(0), std::ssize(matches));

    Selection::Process& selected = selection.processes[p];
    const IntervalSet& inside = selected.host_time.emplace(std::move(matches));
    const auto is_inside = [&](const Owner& owner) {
      return owner.range != kNoRange && inside.contains(process.ranges[owner.range].time);
    };
    const auto& [method, dispatches, copies] = owners[p];
    std::transform(dispatches.begin(), dispatches.end(), selected.dispatches.begin(), is_inside);
    std::transform(copies.begin(), copies.end(), selected.copies.begin(), is_inside);
    has_kernels = has_kernels || std::ranges::any_of(dispatches, is_inside);
  }
  return has_kernels ? std::optional(std::move(selection)) : std::nullopt;
}

}  // namespace

Selection uniform_selection(const Trace& trace, bool selected) {
  Selection selection;
  for (const ProcessTrace& process : trace.processes) {
    selection.processes.push_back({std::vector(process.dispatches.size(), selected),
                                   std::vector(process.copies.size(), selected), std::nullopt});
  }
  return selection;
}

std::optional<Selection> select_window(const Trace& trace, const FindOwners& owners,
                                       const Window& window) {
  if (window.kind == Window::Kind::All) return uniform_selection(trace, /*selected=*/true);
  if (!trace.totals.empty()) return std::nullopt;
  if (window.kind == Window::Kind::Region)
    return select_region(trace, owners(), window.name, window.skip);
  auto marked = trace.iteration_ranges.empty()
                    ? std::nullopt
                    : select_region(trace, owners(), trace.iteration_ranges, window.skip);
  return marked ? std::move(marked) : select_repetition(trace, static_cast<size_t>(window.skip));
}

}  // namespace kernelgate
