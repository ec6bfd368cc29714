#pragma once

#include "model/summary.h"
#include "model/trace.h"

namespace kernelgate {

/// Falls back to the whole trace, with a note, if it lacks the window.
Summary summarize(const Trace& trace, const SummaryOptions& options);

}  // namespace kernelgate
