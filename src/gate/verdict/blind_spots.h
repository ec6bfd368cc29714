#pragma once

#include "gate/kernels/kernel_comparison.h"

namespace kernelgate {

/// Notes on what the verdict does not cover: a rule for a region that is not there, and time that
/// has grown where nothing gates. The result must have its metrics and its breakdown.
void add_blind_spots(WorkloadResult& result, const Rules& rules, const KernelComparison& sides,
                     std::span<const Sample> base, std::span<const Sample> now);

}  // namespace kernelgate
