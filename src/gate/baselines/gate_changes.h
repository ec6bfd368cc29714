#pragma once

// What a change does to its own gate, by touching baselines or the suite.

#include <span>
#include <vector>

#include "gate/check/check.h"
#include "gate/check/workload_check.h"

namespace kernelgate {

/// From the earlier baseline to the one that the change brings along; for an added one, from
/// `base`. Empty unless the change updates this workload's baseline.
std::vector<Quantity> accepted_quantities(const Job& job, const WorkloadCheck& check,
                                          std::span<const Sample> base = {});

std::vector<GateChange> baseline_changes(const Job& job);

/// Looser tolerances, and workloads or checks that no longer gate. Kernel rules are tried on the
/// kernels that the baselines name.
std::vector<GateChange> suite_changes(const Suite& earlier, const Suite& now,
                                      const std::string& target, const Baselines& baselines);

}  // namespace kernelgate
