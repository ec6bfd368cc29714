#include "model/sample.h"

#include <algorithm>
#include <set>

namespace kernelgate {

double KernelCost::critical_ns() const {
  return rank_ns.empty() ? ns : std::ranges::max(rank_ns) * static_cast<double>(rank_ns.size());
}

void KernelCost::add_ranks(const KernelCost& other, double weight) {
  rank_ns.resize(std::max(rank_ns.size(), other.rank_ns.size()));
  for (size_t i = 0; i < other.rank_ns.size(); ++i) rank_ns[i] += weight * other.rank_ns[i];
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
