#include "analysis/costs.h"

#include <algorithm>
#include <queue>
#include <unordered_map>

#include "analysis/collectives.h"

namespace kernelgate {
namespace {

/// The time in which a dispatch worked.
struct Work {
  Interval time;
  uint32_t variant = 0;
  uint32_t process = 0;
};

struct VariantCost {
  double calls = 0;
  double duration_ns = 0;
  double share_ns = 0;
  double wait_ns = 0;
};

void sort_by_start(std::vector<Work>& works) {
  const auto start = [](const Work& work) { return work.time.start; };
  if (!std::ranges::is_sorted(works, {}, start)) std::ranges::stable_sort(works, {}, start);
}

/// A kernel that starts before its predecessor on the stream has ended waits for that end.
void drop_early_starts(std::vector<Work>& works, const Trace& trace) {
  std::map<std::pair<uint32_t, uint32_t>, int64_t> ends;
  for (Work& work : works) {
    int64_t& end = ends[{work.process, trace.variants[work.variant].stream}];
    if (work.time.end <= end) continue;
    work.time.start = std::max(work.time.start, end);
    end = work.time.end;
  }
}

/// Divides each moment of one GPU equally among the kernels that run in it.
void share_time(const std::vector<Work>& works, std::vector<VariantCost>& costs) {
  // `credit` is what a kernel would have been given if it had run since the GPU was last idle.
  using Running = std::tuple<int64_t, uint32_t, double>;  // End, variant, credit at the start.
  std::priority_queue<Running, std::vector<Running>, std::greater<>> running;
  int64_t now = 0;
  double credit = 0;
  const auto step_to = [&](int64_t time) {
    credit = running.empty()
                 ? 0
                 : credit + static_cast<double>(time - now) / static_cast<double>(running.size());
    now = time;
  };
  const auto finish_until = [&](int64_t time) {
    for (; !running.empty() && std::get<0>(running.top()) <= time; running.pop()) {
      const auto [end, variant, at_start] = running.top();
      step_to(end);
      costs[variant].share_ns += credit - at_start;
    }
  };
  for (const Work& work : works) {
    finish_until(work.time.start);
    step_to(work.time.start);
    running.emplace(work.time.end, work.variant, credit);
  }
  finish_until(INT64_MAX);
}

std::vector<VariantCost> variant_costs(const Trace& trace, const Selection& selection) {
  std::unordered_map<const Dispatch*, int64_t> waits;
  for_each_wait(trace, selection, [&](const Wait& wait) { waits[wait.dispatch] = wait.ns; });
  std::vector<VariantCost> costs(trace.variants.size());
  std::vector<std::vector<Work>> devices(trace.devices.size());
  for (uint32_t p = 0; p < trace.processes.size(); ++p) {
    auto chosen = selection.processes[p].dispatches.begin();
    for (const Dispatch& dispatch : trace.processes[p].dispatches) {
      if (!*chosen++) continue;
      Work work{dispatch.time, dispatch.variant, p};
      if (const auto wait = waits.find(&dispatch); wait != waits.end())
        work.time.start += wait->second;
      ++costs[work.variant].calls;
      costs[work.variant].wait_ns += static_cast<double>(work.time.start - dispatch.time.start);
      costs[work.variant].duration_ns += static_cast<double>(work.time.length());
      devices[trace.variants[work.variant].device].push_back(work);
    }
  }
  for (std::vector<Work>& works : devices) {
    sort_by_start(works);
    drop_early_starts(works, trace);
    sort_by_start(works);
    share_time(works, costs);
  }
  return costs;
}

/// Adds up the entries of one launch shape, and keeps the costliest shapes.
void tidy_shapes(std::vector<ShapeCost>& shapes, size_t most) {
  if (shapes.size() <= std::min<size_t>(most, 1)) return;
  const auto key = [](const ShapeCost& shape) { return std::pair(shape.grid, shape.workgroup); };
  std::ranges::stable_sort(shapes, {}, key);
  std::vector<ShapeCost> sums;
  for (const ShapeCost& shape : shapes) {
    if (sums.empty() || key(sums.back()) != key(shape))
      sums.push_back({shape.grid, shape.workgroup});
    sums.back().add(shape, 1);
  }
  std::ranges::stable_sort(sums, std::greater(), &ShapeCost::ns);
  shapes = {sums.begin(), sums.begin() + static_cast<int64_t>(std::min(most, sums.size()))};
}

}  // namespace

Profile kernel_costs(const Trace& trace, const Selection& selection, size_t most_shapes) {
  const auto costs = variant_costs(trace, selection);
  std::vector<bool> active(trace.devices.size());
  for (size_t v = 0; v < costs.size(); ++v) {
    if (costs[v].duration_ns > 0) active[trace.variants[v].device] = true;
  }
  const bool has_ranks = std::ranges::count(active, true) > 1 && trace.totals.empty();

  Profile profile{.shares_overlap = trace.totals.empty()};
  auto& kernels = profile.kernels;
  for (size_t v = 0; v < costs.size(); ++v) {
    const auto [calls, duration_ns, share_ns, wait_ns] = costs[v];
    if (wait_ns > 0) profile.wait_ns = profile.wait_ns.value_or(0) + wait_ns;
    if (calls == 0) continue;
    const Variant& variant = trace.variants[v];
    const auto& [grid, workgroup, resources] = variant.launch;
    KernelCost& kernel = kernels[trace.names[variant.name]];
    kernel.calls += calls;
    kernel.ns += share_ns;
    kernel.overlap_ns += std::max(duration_ns - share_ns, 0.0);
    kernel.resources = peak(kernel.resources, resources);
    if (has_ranks) {
      kernel.rank_ns.resize(trace.devices.size());
      kernel.rank_ns[variant.device] += share_ns;
    }
    if (grid[0] == 0) continue;
    kernel.shapes.push_back({grid, workgroup, calls, share_ns});
    if (resources.scratch_bytes > 0U) kernel.shapes.back().scratch_bytes = resources.scratch_bytes;
  }
  for (auto& [name, kernel] : kernels) tidy_shapes(kernel.shapes, most_shapes);
  for (const KernelTotals& row : trace.totals) {
    KernelCost& kernel = kernels[trace.names[row.name]];
    kernel.calls += static_cast<double>(row.calls);
    kernel.ns += static_cast<double>(row.total_ns);
  }
  return profile;
}

}  // namespace kernelgate
