#pragma once

#include "gate/kernels/trace_comparison.h"

namespace kernelgate {

/// Says where the two sides did different amounts of work, and how that was compared.
std::vector<std::string> phase_notes(const TraceComparison& sides);

}  // namespace kernelgate
