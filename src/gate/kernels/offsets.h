#pragma once

#include "gate/kernels/kernel_comparison.h"

namespace kernelgate {

/// Sets each group's `offset_ns`.
void share_offsets(KernelComparison& sides);

}  // namespace kernelgate
