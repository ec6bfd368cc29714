#include "model/sample.h"

namespace kernelgate {

double Profile::kernel_ns() const {
  double total = 0;
  for (const auto& [name, kernel] : kernels) total += kernel.ns;
  return total;
}

std::vector<Purpose> timing_purposes(const Workload& workload) {
  if (workload.profiler == Profiler::None) return {Purpose::Metrics};
  if (workload.metrics.empty() || workload.profiling == Profiling::Combined) {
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
