#pragma once

#include "analysis/selection.h"
#include "model/sample.h"

namespace kernelgate {

/// The kernels and the waiting of a profile: what the selected dispatches and the trace's totals
/// cost, by kernel. Waiting for other ranks is left out, and time in which kernels overlap is
/// shared among them, so the costs add up to the time for which each GPU worked. Each kernel keeps
/// its `most_shapes` costliest launch shapes.
Profile kernel_costs(const Trace& trace, const Selection& selection, size_t most_shapes);

}  // namespace kernelgate
