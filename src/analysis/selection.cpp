#include "analysis/selection.h"

#include <algorithm>
#include <memory>

#include "stats/descriptive.h"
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

}  // namespace

std::vector<Interval> iterations_named(const Trace& trace, size_t process, const Ownership& owners,
                                       const std::string& glob) {
  auto matches = outermost_matches(trace, trace.processes[process], glob);
  if (glob == trace.iteration_ranges) drop_idle_end(matches, trace.processes[process], owners);
  return matches;
}

std::optional<double> usual_length(std::vector<double> lengths) {
  if (lengths.size() < 2) return std::nullopt;
  lengths.erase(std::ranges::max_element(lengths));
  return mean(lengths);
}

std::optional<Selection> select_region(const Trace& trace, std::span<const Ownership> owners,
                                       const std::string& glob, int skip) {
  Selection selection = uniform_selection(trace, /*selected=*/false);
  bool has_kernels = false;
  for (size_t p = 0; p < trace.processes.size(); ++p) {
    const ProcessTrace& process = trace.processes[p];
    auto matches = iterations_named(trace, p, owners[p], glob);
    matches.erase(matches.begin(), matches.begin() + std::min<int64_t>(skip, std::ssize(matches)));
    selection.iterations = std::max(selection.iterations.value_or(0), std::ssize(matches));
    std::vector<double> lengths;
    for (const Interval& match : matches) lengths.push_back(static_cast<double>(match.length()));
    selection.iteration_ns = std::max(selection.iteration_ns, usual_length(lengths));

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

Selection uniform_selection(const Trace& trace, bool selected) {
  Selection selection;
  for (const ProcessTrace& process : trace.processes) {
    selection.processes.push_back({std::vector(process.dispatches.size(), selected),
                                   std::vector(process.copies.size(), selected), std::nullopt});
  }
  return selection;
}

Selection narrowed(Selection selection, const Selection& other, bool inside) {
  for (size_t p = 0; p < selection.processes.size(); ++p) {
    auto& dispatches = selection.processes[p].dispatches;
    for (size_t i = 0; i < dispatches.size(); ++i)
      dispatches[i] = dispatches[i] && other.processes[p].dispatches[i] == inside;
  }
  return selection;
}

FindOwners owners_on_demand(const Trace& trace, std::optional<Attribution> attribution) {
  return [&trace, attribution, found = std::make_shared<std::vector<Ownership>>()] {
    for (size_t p = found->size(); p < trace.processes.size(); ++p)
      found->push_back(attribute(trace.processes[p], attribution.value_or(Attribution::Launch)));
    return std::span<const Ownership>(*found);
  };
}

}  // namespace kernelgate
