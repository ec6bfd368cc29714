#pragma once

#include "gate/kernels/trace_comparison.h"
#include "gate/verdict/evidence.h"

namespace kernelgate {

/// Adds what the profiles show of work that the change did not do.
void add_missing_work(Evidence& evidence, const Rules& rules, const ComparedSamples& compared);

}  // namespace kernelgate
