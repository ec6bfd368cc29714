#include "analysis/regions.h"

#include <algorithm>
#include <map>

#include "model/region_name.h"

namespace kernelgate {
namespace {

struct RegionTotals {
  RegionSummary summary;
  std::vector<std::string> names;
  std::vector<Interval> ranges;
};

struct RegionTable {
  const Trace& trace;
  bool group = false;
  std::map<std::string, RegionTotals> regions;
  std::vector<RegionTotals*> of_name = std::vector<RegionTotals*>(trace.names.size());

  RegionTotals& operator[](const HostSpan& range) {
    RegionTotals*& totals = of_name[range.name];
    if (totals == nullptr) {
      const std::string& name = trace.names[range.name];
      totals = &regions[group ? region_key(name) : name];
      totals->names.push_back(name);
    }
    return *totals;
  }
};

/// The part of a range inside the window; empty if the range lies outside.
Interval clipped(const Interval& range, const std::optional<IntervalSet>& window) {
  if (!window || window->contains(range)) return range;
  const auto& parts = window->parts();
  const auto first = std::ranges::upper_bound(parts, range.start, {}, &Interval::end);
  const auto last = std::ranges::lower_bound(parts, range.end, {}, &Interval::start);
  if (first >= last) return {};
  return {std::max(range.start, first->start), std::min(range.end, last[-1].end)};
}

void add_process(RegionTable& table, const ProcessTrace& process, const Ownership& owners,
                 const Selection::Process& selected) {
  std::vector<Interval> times;
  times.reserve(process.ranges.size());
  for (const HostSpan& range : process.ranges)
    times.push_back(clipped(range.time, selected.host_time));
  const auto exclusive = exclusive_lengths(times);
  for (size_t i = 0; i < times.size(); ++i) {
    if (times[i].length() == 0) continue;
    RegionTotals& region = table[process.ranges[i]];
    region.ranges.push_back(times[i]);
    ++region.summary.count;
    region.summary.wall_ns += times[i].length();
    region.summary.exclusive_wall_ns += exclusive[i];
  }
  const auto add = [&](const auto& events, const std::vector<Owner>& their_owners,
                       const std::vector<bool>& chosen, int64_t GpuTime::*total) {
    for (size_t i = 0; i < their_owners.size(); ++i) {
      if (!chosen[i] || their_owners[i].range == kNoRange) continue;
      const HostSpan& range = process.ranges[their_owners[i].range];
      table[range].summary.gpu.*total +=
          their_owners[i].by_launch ? events[i].time.length() : overlap(events[i].time, range.time);
    }
  };
  add(process.dispatches, owners.dispatches, selected.dispatches, &GpuTime::kernel_ns);
  add(process.copies, owners.copies, selected.copies, &GpuTime::copy_ns);
}

}  // namespace

std::vector<int64_t> region_borders(const Trace& trace, const Selection& selection) {
  std::vector<int64_t> borders;
  for (size_t p = 0; p < trace.processes.size(); ++p) {
    for (const HostSpan& range : trace.processes[p].ranges) {
      const auto [start, end] = clipped(range.time, selection.processes[p].host_time);
      borders.insert(borders.end(), {start, end});
    }
  }
  return borders;
}

std::optional<MainRegion> add_regions(Summary& summary, const Trace& trace,
                                      std::span<const Ownership> owners, const Selection& selection,
                                      const BusyTime& busy, bool group) {
  RegionTable table{trace, group};
  for (size_t p = 0; p < trace.processes.size(); ++p)
    add_process(table, trace.processes[p], owners[p], selection.processes[p]);
  summary.unranged = {summary.kernel_ns, summary.copy_ns.value_or(0)};
  if (table.regions.empty()) return std::nullopt;

  // Ranges that differ only by a number are iterations of one region, grouped for display or not.
  std::map<std::string, RegionTotals> families;
  std::vector<Interval> all_ranges;
  for (auto& [key, region] : table.regions) {
    region.summary.name =
        region.names.size() == 1 ? region.names[0] : region_group_name(region.names);
    summary.unranged.kernel_ns -= region.summary.gpu.kernel_ns;
    summary.unranged.copy_ns -= region.summary.gpu.copy_ns;
    summary.regions.push_back(region.summary);
    all_ranges.insert(all_ranges.end(), region.ranges.begin(), region.ranges.end());
    RegionTotals& family = families[region_key(key)];
    family.names.insert(family.names.end(), region.names.begin(), region.names.end());
    family.ranges.insert(family.ranges.end(), region.ranges.begin(), region.ranges.end());
  }
  std::ranges::stable_sort(summary.regions, std::greater(), [](const RegionSummary& region) {
    return region.gpu.kernel_ns + region.gpu.copy_ns;
  });

  const IntervalSet covered(std::move(all_ranges));
  const Interval gpu = busy.span().value_or(Interval{});
  const Interval host = covered.span().value_or(gpu);
  const int64_t traced = std::max(gpu.end, host.end) - std::min(gpu.start, host.start);
  if (traced > 0)
    summary.region_coverage = static_cast<double>(covered.length()) / static_cast<double>(traced);

  // A range around the whole program holds all the work, so a tighter range that holds most of the
  // work is preferred.
  constexpr double kMostOfTheWork = 0.5;
  const auto all_busy = static_cast<double>(busy.length());
  std::optional<MainRegion> main_region;
  std::pair<double, double> best{0, 0};
  for (auto& [key, family] : families) {
    const IntervalSet ranges(std::move(family.ranges));
    double busy_ns = 0;
    for (const Interval& range : ranges.parts())
      busy_ns += static_cast<double>(busy.between(range));
    if (busy_ns == 0) continue;
    const std::pair score(std::min(busy_ns / all_busy, kMostOfTheWork),
                          busy_ns / static_cast<double>(ranges.length()));
    if (score <= best) continue;
    best = score;
    main_region = {region_group_name(family.names), score.second};
  }
  return main_region;
}

}  // namespace kernelgate
