#include "analysis/profiles.h"

#include <algorithm>
#include <set>

#include "analysis/summarize.h"
#include "model/region_name.h"
#include "stats/descriptive.h"

namespace kernelgate {
namespace {

KernelCost totals_of(const KernelSummary& kernel) {
  constexpr size_t kShapesKept = 8;
  KernelCost cost{.calls = static_cast<double>(kernel.timing.calls),
                  .ns = static_cast<double>(kernel.timing.total_ns - kernel.wait_ns.value_or(0)),
                  .resources = kernel.resources,
                  .rank_ns = {kernel.rank_ns.begin(), kernel.rank_ns.end()}};
  // A collective's shapes are left out, because their times include the waiting.
  if (kernel.wait_ns) return cost;
  for (const auto& [launch, timing] : kernel.shapes) {
    auto shape = std::ranges::find_if(cost.shapes, [&, &wanted = launch](const ShapeCost& kept) {
      return kept.grid == wanted.grid && kept.workgroup == wanted.workgroup;
    });
    if (shape == cost.shapes.end()) {
      if (launch.grid[0] == 0 || cost.shapes.size() == kShapesKept) continue;
      shape = cost.shapes.insert(shape, {launch.grid, launch.workgroup});
    }
    shape->calls += static_cast<double>(timing.calls);
    shape->ns += static_cast<double>(timing.total_ns);
    if (launch.resources.scratch_bytes > shape->scratch_bytes.value_or(0))
      shape->scratch_bytes = launch.resources.scratch_bytes;
  }
  return cost;
}

Profile profile_of(const Summary& summary, bool group_regions) {
  Profile profile{.window = {summary.window.kind, summary.window.name},
                  .copy_ns = summary.copy_ns,
                  .busy_ns = summary.busy_ns,
                  .wall_ns = summary.wall_ns};
  if (summary.balance && summary.balance->wait_ns > 0) profile.wait_ns = summary.balance->wait_ns;
  for (const KernelSummary& kernel : summary.kernels)
    profile.kernels[kernel.name] = totals_of(kernel);
  for (const RegionSummary& region : summary.regions) {
    profile.regions[group_regions ? region_key(region.name) : region.name] = {
        region.name, static_cast<double>(region.gpu.kernel_ns),
        static_cast<double>(region.wall_ns)};
  }
  for (const auto& [glob, ns] : summary.gated_ns)
    profile.regions[std::string(kWithin) + glob] = {glob, static_cast<double>(ns)};
  if (summary.window.is_whole()) return profile;
  return profile.divided(static_cast<double>(summary.iterations.value_or(1)));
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

void add_profiles(Sample& sample, const Trace& trace, const SummaryOptions& options) {
  if (!trace.has_kernels()) return;
  const std::set<Device> models(trace.devices.begin(), trace.devices.end());
  sample.devices.assign(models.begin(), models.end());
  std::erase(sample.devices, Device{});

  SummaryOptions whole = options;
  whole.window = {};
  sample.whole = profile_of(trace, whole);
  if (options.window.is_whole()) return;
  Profile windowed = profile_of(trace, options);
  if (!windowed.window.is_whole()) sample.windowed = std::move(windowed);
}

void add_rows(Sample& sample, const std::vector<ResultRow>& rows) {
  for (const auto& [metric, values, loss] : rows) {
    sample.rows.push_back(metric);
    if (loss) {
      sample.losses[metric.name] = *loss;
    } else {
      sample.metrics[metric.name] = median(values);
    }
  }
}

void divide_by(Sample& sample, const std::string& name, double amount) {
  if (!sample.whole) return;
  sample.windowed = sample.whole->divided(amount);
  sample.windowed->window = {Window::Kind::PerUnit, name};
}

Trace part_of(const Trace& trace, const Interval& time) {
  const auto inside = [&](const Event& event) {
    return time.start <= event.time.start && event.time.start < time.end;
  };
  Trace part{.names = trace.names,
             .devices = trace.devices,
             .variants = trace.variants,
             .iteration_ranges = trace.iteration_ranges};
  for (const ProcessTrace& process : trace.processes) {
    ProcessTrace& kept = part.processes.emplace_back();
    std::ranges::copy_if(process.dispatches, std::back_inserter(kept.dispatches), inside);
    std::ranges::copy_if(process.copies, std::back_inserter(kept.copies), inside);
    std::ranges::copy_if(process.ranges, std::back_inserter(kept.ranges), inside);
    process.api_calls.for_each([&](const HostSpan& call) {
      if (inside(call)) kept.api_calls.push_back(call);
    });
  }
  return part;
}

}  // namespace kernelgate
