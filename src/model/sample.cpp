#include "model/sample.h"

#include <algorithm>
#include <set>

namespace kernelgate {

double KernelCost::critical_ns() const {
  return rank_ns.empty() ? ns : std::ranges::max(rank_ns) * static_cast<double>(rank_ns.size());
}

const ShapeCost* KernelCost::shape_like(const ShapeCost& other) const {
  const auto same = std::ranges::find_if(shapes, [&](const ShapeCost& shape) {
    return shape.grid == other.grid && shape.workgroup == other.workgroup;
  });
  return same == shapes.end() ? nullptr : &*same;
}

void KernelCost::add_ranks(const KernelCost& other, double weight) {
  rank_ns.resize(std::max(rank_ns.size(), other.rank_ns.size()));
  for (size_t i = 0; i < other.rank_ns.size(); ++i) rank_ns[i] += weight * other.rank_ns[i];
}

bool Sample::unsound() const {
  return !std::ranges::all_of(flaws, &Flaw::left_out);
}

std::vector<Metric> metrics_of(const Identity& workload, std::span<const Sample> samples) {
  std::vector<Metric> metrics = workload.metrics;
  std::set<std::string> names;
  for (const Metric& metric : metrics) names.insert(metric.name);
  for (const Sample& sample : samples) {
    std::ranges::copy_if(sample.rows, std::back_inserter(metrics),
                         [&](const Metric& row) { return names.insert(row.name).second; });
  }
  return metrics;
}

double Profile::kernel_ns() const {
  double total = 0;
  for (const auto& [name, kernel] : kernels) total += kernel.ns;
  return total;
}

Profile Profile::divided(double parts) const {
  Profile part = *this;
  part.iterations = iterations.value_or(1) * parts;
  for (auto* time : {&part.copy_ns, &part.busy_ns, &part.wall_ns, &part.wait_ns}) {
    if (*time) **time /= parts;
  }
  for (auto& [name, kernel] : part.kernels) {
    kernel.calls /= parts;
    kernel.ns /= parts;
    for (double& ns : kernel.rank_ns) ns /= parts;
    for (ShapeCost& shape : kernel.shapes) {
      shape.calls /= parts;
      shape.ns /= parts;
    }
  }
  for (auto& [key, region] : part.regions) {
    region.kernel_ns /= parts;
    region.wall_ns /= parts;
  }
  return part;
}

std::vector<Purpose> timing_purposes(const Workload& workload) {
  if (workload.profiler == Profiler::None) return {Purpose::Metrics};
  if ((workload.metrics.empty() && workload.results.empty()) ||
      workload.profiling == Profiling::Combined) {
    return {Purpose::Kernels};
  }
  return {Purpose::Metrics, Purpose::Kernels};
}

std::vector<Purpose> screening_purposes(const Workload& workload) {
  auto purposes = timing_purposes(workload);
  if (workload.profiling == Profiling::Suspects) purposes.resize(1);
  return purposes;
}

}  // namespace kernelgate
