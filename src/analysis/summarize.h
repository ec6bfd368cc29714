#pragma once

#include "model/summary.h"
#include "model/trace.h"

namespace kernelgate {

/// Summarizes a window of the trace. If the trace lacks the window, summarizes the whole trace and
/// adds a note.
Summary summarize(const Trace& trace, const SummaryOptions& options);

}  // namespace kernelgate
