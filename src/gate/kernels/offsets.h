#pragma once

#include "gate/kernels/kernel_comparison.h"

namespace kernelgate {

/// Sets each slower group's `offset_ns`: the time of calls that went away, as far as the group may
/// plausibly have taken over their work. No time is given twice.
void share_offsets(KernelComparison& sides);

}  // namespace kernelgate
