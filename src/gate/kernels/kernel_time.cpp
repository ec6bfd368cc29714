#include "gate/kernels/kernel_time.h"

namespace kernelgate {

double kernel_time_ns(const Profile& profile, const Rules& rules) {
  KernelCost sum;
  for (const auto& [name, kernel] : profile.kernels) {
    if (rules.for_kernel(name).ignore) continue;
    sum.ns += kernel.ns;
    sum.add_ranks(kernel, 1);
  }
  return sum.critical_ns();
}

double kernel_time_limit(const Rules& rules) {
  return log_limit(rules.for_metric(std::string(kKernelTime)).slowdown, Better::Lower);
}

}  // namespace kernelgate
