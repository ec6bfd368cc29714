#pragma once

#include "analysis/selection.h"

namespace kernelgate {

/// The events in a window. Nothing if the trace has no such window, or all its iterations are
/// skipped.
std::optional<Selection> select_window(const Trace& trace, const FindOwners& owners,
                                       const Window& window);

/// Summarizes a window of the trace. If the trace lacks the window, summarizes the whole trace and
/// adds a note.
Summary summarize(const Trace& trace, const SummaryOptions& options);

/// Only the regions, and the copy, busy and wall time.
Summary summarize_timeline(const Trace& trace, const FindOwners& owners, const Selection& selection,
                           bool group_regions);

}  // namespace kernelgate
