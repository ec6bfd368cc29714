#pragma once

#include <span>
#include <vector>

#include "analysis/selection.h"
#include "model/summary.h"

namespace kernelgate {

/// Statistics of the selected dispatches and of the trace's totals, largest total first.
std::vector<KernelSummary> summarize_kernels(const Trace& trace, const Selection& selection,
                                             std::span<const KernelWork> work);

}  // namespace kernelgate
