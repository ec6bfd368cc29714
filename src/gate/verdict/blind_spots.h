#pragma once

#include "gate/kernels/kernel_comparison.h"

namespace kernelgate {

/// Notes on rules that the verdict could not apply.
void add_blind_spots(WorkloadResult& result, const Rules& rules, const KernelComparison& sides,
                     std::span<const Sample> base, std::span<const Sample> now);

}  // namespace kernelgate
