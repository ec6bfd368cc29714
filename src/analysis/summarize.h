#pragma once

#include "model/sample.h"
#include "model/summary.h"
#include "model/trace.h"

namespace kernelgate {

/// Falls back to the whole trace, with a note, if it lacks the window. The trace must have kernels.
Summary summarize(const Trace& trace, const SummaryOptions& options);

/// Sets the sample's devices and its profiles, of the whole trace and of the window.
void add_profiles(Sample& sample, const Trace& trace, const SummaryOptions& options);

}  // namespace kernelgate
