#pragma once

// What the machine code of a workload's kernels adds to a comparison of their times. It follows
// renames and explains a slowdown, and never excuses one.

#include "model/report.h"
#include "model/sample.h"

namespace kernelgate {

/// The base's name for each kernel that has the same instructions under a new name.
StringMap renamed_by_code(std::span<const Sample> base, std::span<const Sample> now);

/// Gives each blamed kernel what happened to its code, or notes why that is not known.
void add_code(WorkloadResult& result, std::span<const Sample> base, std::span<const Sample> now);

}  // namespace kernelgate
