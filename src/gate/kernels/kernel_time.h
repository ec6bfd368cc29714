#pragma once

// The one definition of a workload's kernel time, for checks, baselines and the history alike.

#include "gate/rules.h"
#include "model/sample.h"

namespace kernelgate {

/// The time of all kernels that the rules don't ignore. With several ranks, every rank counts as
/// much as the slowest, for which the others must wait.
double kernel_time_ns(const Profile& profile, const Rules& rules);

/// The tolerance of the kernel time, as a difference in log cost.
double kernel_time_limit(const Rules& rules);

}  // namespace kernelgate
