#include "analysis/summarize.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "analysis/advice.h"
#include "analysis/kernels.h"
#include "analysis/regions.h"
#include "analysis/selection.h"
#include "model/region_name.h"

namespace kernelgate {
namespace {

/// Adds up the selected events, and returns when any GPU was busy.
IntervalSet add_gpu_time(Summary& summary, const Trace& trace, const Selection& selection) {
  std::vector<Interval> intervals;
  for (const Device& device : trace.devices) summary.devices.push_back({device, std::nullopt});
  int64_t copy_ns = 0;
  for (size_t p = 0; p < trace.processes.size(); ++p) {
    const ProcessTrace& process = trace.processes[p];
    for (size_t i = 0; i < process.dispatches.size(); ++i) {
      if (!selection.processes[p].dispatches[i]) continue;
      const Dispatch& dispatch = process.dispatches[i];
      auto& device_ns = summary.devices[trace.variants[dispatch.variant].device].kernel_ns;
      device_ns = device_ns.value_or(0) + intervals.emplace_back(dispatch.time).length();
    }
    for (size_t i = 0; i < process.copies.size(); ++i) {
      if (selection.processes[p].copies[i])
        copy_ns += intervals.emplace_back(process.copies[i].time).length();
    }
  }
  IntervalSet busy(std::move(intervals));
  if (trace.totals.empty()) {
    std::erase_if(summary.devices, [](const DeviceSummary& device) { return !device.kernel_ns; });
    summary.copy_ns = copy_ns;
    summary.busy_ns = busy.length();
    summary.wall_ns = busy.span().value_or(Interval{}).length();
  } else if (trace.totals_copy_ns) {
    summary.copy_ns = copy_ns + *trace.totals_copy_ns;
  }
  return busy;
}

std::vector<ApiSummary> summarize_api_calls(const Trace& trace, const Selection& selection) {
  std::map<uint32_t, ApiSummary> by_name;
  for (size_t p = 0; p < trace.processes.size(); ++p) {
    const auto& window = selection.processes[p].host_time;
    for (const HostSpan& call : trace.processes[p].api_calls) {
      if (window && !window->contains({call.time.start, call.time.start})) continue;
      ApiSummary& totals = by_name[call.name];
      ++totals.calls;
      totals.total_ns += call.time.length();
    }
  }
  std::vector<ApiSummary> calls;
  calls.reserve(by_name.size());
  for (const auto& [name, totals] : by_name)
    calls.push_back({trace.names[name], totals.calls, totals.total_ns});
  std::ranges::sort(calls, {}, [](const ApiSummary& call) {
    return std::pair(-call.total_ns, std::string_view(call.name));
  });
  return calls;
}

std::string missing_window_note(const Trace& trace, const Window& window) {
  std::string cause = fmt::format("no range matching '{}' holds kernels", window.region);
  if (window.kind == Window::Kind::Steady)
    cause = "no repetition covers over half of the kernel time";
  if (window.skip > 0) cause += fmt::format(" after the first {} are skipped", window.skip);
  if (!trace.totals.empty()) cause = "a stats file has no timeline";
  return cause + ", so these figures are for the whole trace";
}

void leave_out(Selection& selection, const Selection& unwanted) {
  for (size_t p = 0; p < selection.processes.size(); ++p) {
    auto& dispatches = selection.processes[p].dispatches;
    for (size_t i = 0; i < dispatches.size(); ++i)
      dispatches[i] = dispatches[i] && !unwanted.processes[p].dispatches[i];
  }
}

Profile profile_of(const Summary& summary, bool group_regions) {
  constexpr size_t kShapesKept = 8;
  Profile profile{.window = summary.window.text()};
  const auto iterations = static_cast<double>(summary.iterations.value_or(1));
  const auto each = [&](int64_t total) { return static_cast<double>(total) / iterations; };
  if (summary.iterations) profile.iterations = iterations;
  if (summary.copy_ns) profile.copy_ns = each(*summary.copy_ns);
  if (summary.busy_ns) profile.busy_ns = each(*summary.busy_ns);
  if (summary.wall_ns) profile.wall_ns = each(*summary.wall_ns);
  for (const KernelSummary& kernel : summary.kernels) {
    KernelCost& cost = profile.kernels[kernel.name];
    cost = {.calls = each(kernel.timing.calls),
            .ns = each(kernel.timing.total_ns),
            .resources = kernel.resources};
    for (const auto& [launch, timing] : kernel.shapes) {
      auto shape = std::ranges::find_if(cost.shapes, [&, &wanted = launch](const ShapeCost& kept) {
        return kept.grid == wanted.grid && kept.workgroup == wanted.workgroup;
      });
      if (shape == cost.shapes.end()) {
        if (launch.grid[0] == 0 || cost.shapes.size() == kShapesKept) continue;
        shape = cost.shapes.insert(shape, {launch.grid, launch.workgroup});
      }
      shape->calls += each(timing.calls);
      shape->ns += each(timing.total_ns);
    }
  }
  for (const RegionSummary& region : summary.regions) {
    profile.regions[group_regions ? region_key(region.name) : region.name] = {
        region.name, each(region.gpu.kernel_ns), each(region.wall_ns)};
  }
  return profile;
}

/// Ignored regions stay in the list of regions, and are out of every other figure.
Profile profile_of(const Trace& trace, SummaryOptions options) {
  Profile profile = profile_of(summarize(trace, options), options.group_regions);
  if (options.ignored_regions.empty()) return profile;
  options.ignored_regions.clear();
  profile.regions = profile_of(summarize(trace, options), options.group_regions).regions;
  return profile;
}

}  // namespace

Summary summarize(const Trace& trace, const SummaryOptions& options) {
  Summary summary{.window = options.window, .notes = trace.notes};

  std::vector<Ownership> owners;
  for (const ProcessTrace& process : trace.processes) {
    const Ownership& added =
        owners.emplace_back(attribute(process, options.attribution.value_or(Attribution::Launch)));
    if (!added.dispatches.empty())
      summary.attribution = std::max(summary.attribution, {added.method});
  }
  if (options.attribution == Attribution::Launch && summary.attribution == Attribution::Overlap) {
    summary.notes.emplace_back(
        "the capture does not tie kernels to the ranges that launched them, so they are attributed "
        "by overlap");
  }

  auto selection = select_window(trace, owners, options.window);
  if (!selection) {
    summary.notes.push_back(missing_window_note(trace, options.window));
    summary.window = {};
    selection = select_all(trace);
  }
  for (const auto& glob : options.ignored_regions) {
    if (const auto ignored = select_window(trace, owners, {Window::Kind::Region, glob}))
      leave_out(*selection, *ignored);
  }
  summary.iterations = selection->iterations;
  summary.kernels = summarize_kernels(trace, *selection, options.work);
  for (const KernelSummary& kernel : summary.kernels) {
    summary.dispatches += kernel.timing.calls;
    summary.kernel_ns += kernel.timing.total_ns;
  }
  const IntervalSet busy = add_gpu_time(summary, trace, *selection);
  summary.api_calls = summarize_api_calls(trace, *selection);
  const auto merit = add_regions(summary, trace, owners, *selection, busy, options.group_regions);
  summary.advice = advise(summary, merit);
  return summary;
}

void add_profiles(Sample& sample, const Trace& trace, const SummaryOptions& options) {
  const std::set<Device> models(trace.devices.begin(), trace.devices.end());
  sample.devices.assign(models.begin(), models.end());
  std::erase(sample.devices, Device{});

  SummaryOptions whole = options;
  whole.window = {};
  sample.whole = profile_of(trace, whole);
  if (options.window.kind == Window::Kind::All) return;
  Profile windowed = profile_of(trace, options);
  if (windowed.window != whole.window.text()) sample.windowed = std::move(windowed);
}

}  // namespace kernelgate
