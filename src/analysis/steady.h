#pragma once

#include "analysis/selection.h"

namespace kernelgate {

/// Selects the loop that covers most kernel time, without its first `skip` iterations. Nothing if
/// there is no loop, or all iterations are skipped.
std::optional<Selection> select_repetition(const Trace& trace, size_t skip);

}  // namespace kernelgate
