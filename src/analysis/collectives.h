#pragma once

#include "analysis/selection.h"

namespace kernelgate {

bool is_collective(const std::string& kernel);

/// Splits the time of RCCL and NCCL kernels into work and waiting, and compares the devices' work.
/// The summary must already hold its kernels, and an entry for each device of the trace.
void add_balance(Summary& summary, const Trace& trace, const Selection& selection);

}  // namespace kernelgate
