#pragma once

#include <vector>

#include "gate/kernels/kernel_comparison.h"
#include "model/report.h"

namespace kernelgate {

/// Gives each new kernel of the group a row and a share of the base's time. A group that vanished
/// gets a single row.
/// The rows' changes add up to the group's.
std::vector<KernelResult> kernel_rows(const ComparedGroup& group, const Profile& now);

}  // namespace kernelgate
