#include "analysis/summarize.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "analysis/advice.h"
#include "analysis/collectives.h"
#include "analysis/kernels.h"
#include "analysis/loops.h"
#include "analysis/regions.h"
#include "util/parallel.h"

namespace kernelgate {
namespace {

void add_devices(Summary& summary, const Trace& trace, const Selection& selection) {
  for (const Device& device : trace.devices) summary.devices.push_back({device});
  for (const KernelSummary& kernel : summary.kernels) {
    summary.dispatches += kernel.timing.calls;
    summary.kernel_ns += kernel.timing.total_ns;
    for (size_t i = 0; i < kernel.rank_ns.size(); ++i)
      summary.devices[i].kernel_ns = summary.devices[i].kernel_ns.value_or(0) + kernel.rank_ns[i];
  }
  for (size_t i = 0; i < summary.devices.size(); ++i) summary.devices[i].rank = i;
  add_balance(summary, trace, selection);
  if (summary.devices.size() > 1 && trace.totals.empty())
    std::erase_if(summary.devices,
                  [](const DeviceSummary& device) { return device.kernel_ns == 0; });
  for (KernelSummary& kernel : summary.kernels) {
    if (!summary.balance) kernel.rank_ns.clear();
  }
}

void add_gpu_time(Summary& summary, const Trace& trace, const Selection& selection,
                  const BusyTime& busy) {
  int64_t copy_ns = 0;
  for (size_t p = 0; p < trace.processes.size(); ++p) {
    const auto& copies = trace.processes[p].copies;
    for (size_t i = 0; i < copies.size(); ++i)
      copy_ns += selection.processes[p].copies[i] ? copies[i].time.length() : 0;
  }
  if (trace.totals.empty() && trace.has_kernels()) {
    summary.copy_ns = copy_ns;
    summary.busy_ns = busy.length();
    summary.wall_ns = busy.span().value_or(Interval{}).length();
  } else if (trace.totals_copy_ns) {
    summary.copy_ns = copy_ns + *trace.totals_copy_ns;
  }
}

std::vector<ApiSummary> summarize_api_calls(const Trace& trace, const Selection& selection) {
  std::map<uint32_t, ApiSummary> by_name;
  for (size_t p = 0; p < trace.processes.size(); ++p) {
    const auto& window = selection.processes[p].host_time;
    trace.processes[p].api_calls.for_each([&](const HostSpan& call) {
      if (window && !window->contains({call.time.start, call.time.start})) return;
      ApiSummary& totals = by_name[call.name];
      ++totals.calls;
      totals.total_ns += call.time.length();
    });
  }
  std::vector<ApiSummary> calls;
  for (const auto& [name, totals] : by_name) calls.emplace_back(totals).name = trace.names[name];
  std::ranges::sort(calls, {}, [](const ApiSummary& call) {
    return std::pair(-call.total_ns, std::string_view(call.name));
  });
  return calls;
}

std::string missing_window_note(const Trace& trace, const Window& window) {
  std::string cause = fmt::format("no range matching '{}' holds kernels", window.name);
  if (window.kind == Window::Kind::Steady)
    cause = "no repetition covers over half of the kernel time";
  if (window.skip > 0) cause += fmt::format(" after the first {} are skipped", window.skip);
  if (!trace.totals.empty()) cause = "a stats file has no timeline";
  return cause + ", so these figures are for the whole trace";
}

void add_attribution(Summary& summary, std::span<const Ownership> owners,
                     std::optional<Attribution> wanted) {
  for (const Ownership& process : owners) {
    if (!process.dispatches.empty() && summary.attribution != Attribution::Overlap)
      summary.attribution = process.method;
  }
  if (wanted == Attribution::Launch && summary.attribution == Attribution::Overlap) {
    summary.notes.emplace_back(
        "the capture does not tie kernels to the ranges that launched them, so the kernels are "
        "attributed by overlap");
  }
}

}  // namespace

std::optional<Selection> select_window(const Trace& trace, const FindOwners& owners,
                                       const Window& window) {
  if (window.is_whole()) return uniform_selection(trace, /*selected=*/true);
  if (!trace.totals.empty()) return std::nullopt;
  return window.kind == Window::Kind::Region
             ? select_region(trace, owners(), window.name, window.skip)
             : select_steady(trace, owners, find_loops(trace, owners), window.skip);
}

Summary summarize(const Trace& trace, const SummaryOptions& options) {
  const FindOwners owners = owners_on_demand(trace, options.attribution);
  auto selection = select_window(trace, owners, options.window);
  const bool found = selection.has_value();
  if (!found) selection = uniform_selection(trace, /*selected=*/true);
  Summary summary{.window = found ? options.window : Window{},
                  .iterations = selection->iterations,
                  .notes = trace.notes,
                  .rows = trace.rows};
  if (!found) summary.notes.push_back(missing_window_note(trace, options.window));
  if (!summary.iterations && !trace.iteration_ranges.empty())
    summary.iterations =
        select_window(trace, owners, {Window::Kind::Region, trace.iteration_ranges})
            .value_or(Selection{})
            .iterations;

  std::optional<BusyTime> busy;
  for_each_index(2, [&](size_t task) {
    if (task == 0) summary.kernels = summarize_kernels(trace, *selection, options.work);
    if (task == 1) busy.emplace(trace, *selection, region_borders(trace, *selection));
  });
  add_devices(summary, trace, *selection);
  add_gpu_time(summary, trace, *selection, *busy);
  summary.api_calls = summarize_api_calls(trace, *selection);
  add_attribution(summary, owners(), options.attribution);
  const auto main_region =
      add_regions(summary, trace, owners(), *selection, *busy, options.group_regions);
  summary.advice = advise(summary, main_region);
  return summary;
}

Summary summarize_timeline(const Trace& trace, const FindOwners& owners, const Selection& selection,
                           bool group_regions) {
  Summary summary;
  const BusyTime busy(trace, selection, region_borders(trace, selection));
  add_gpu_time(summary, trace, selection, busy);
  add_regions(summary, trace, owners(), selection, busy, group_regions);
  return summary;
}

}  // namespace kernelgate
