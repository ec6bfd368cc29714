#pragma once

#include <vector>

#include "gate/kernels/kernel_comparison.h"
#include "model/report.h"

namespace kernelgate {

/// A row for each new kernel of the group, sharing out the base's time; or one for what vanished.
/// The rows' changes add up to the group's.
std::vector<KernelResult> kernel_rows(const ComparedGroup& group, const Profile& now);

}  // namespace kernelgate
