#pragma once

#include "analysis/selection.h"

namespace kernelgate {

/// The repetition in launch order that covers most kernel time, without its first iterations.
/// Nothing if there is none, or skipping leaves none of it.
std::optional<Selection> select_repetition(const Trace& trace, size_t skip);

}  // namespace kernelgate
