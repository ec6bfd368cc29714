#pragma once

#include <map>

#include "analysis/selection.h"
#include "model/sample.h"

namespace kernelgate {

/// What the selected dispatches and the trace's totals cost, by kernel. Waiting for other ranks is
/// left out, and time in which kernels overlap is shared among them, so the costs add up to the
/// time for which each GPU worked. Each kernel keeps its `most_shapes` costliest launch shapes.
std::map<std::string, KernelCost> kernel_costs(const Trace& trace, const Selection& selection,
                                               size_t most_shapes);

}  // namespace kernelgate
