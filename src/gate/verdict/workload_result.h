#pragma once

#include <span>
#include <string>

#include "gate/kernels/trace_comparison.h"
#include "gate/verdict/evidence.h"
#include "model/report.h"

namespace kernelgate {

/// Judges a workload, and lays out the judgement with its evidence as the workload's part of a
/// report.
WorkloadResult workload_result(const Identity& workload, const std::string& target,
                               const Rules& rules, const Evidence& evidence,
                               std::span<ComparedSamples> compared);

}  // namespace kernelgate
