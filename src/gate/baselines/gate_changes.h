#pragma once

// What a change does to its own gate, by touching baselines or the suite.

#include <span>
#include <vector>

#include "gate/check/workload_check.h"
#include "gate/job.h"

namespace kernelgate {

/// Whether two baselines record the same outcomes, metrics and kernels.
bool same_figures(const Baseline& a, const Baseline& b);

/// The quantities from the earlier baseline to the baseline that the change brings along, or from
/// `base` if there was no earlier baseline. Empty unless the change updates the workload's
/// baseline.
std::vector<Quantity> accepted_quantities(const Precedents& precedents, const WorkloadCheck& check,
                                          std::span<const Sample> base = {});

/// The change's executions against the stored baseline, even if that was taken with another `env`.
/// Empty if there is no baseline, or if it differs in more than that.
Findings against_baseline_in_any_env(const Precedents& precedents, const WorkloadCheck& check);

/// The edits of `env` and `vars`, each with the workload's change of speed since its baseline if
/// that exceeds the tolerance.
std::vector<GateChange> value_changes(const Precedents& precedents,
                                      std::span<const WorkloadCheck> checks);

/// The figures that the change edits in the baselines.
std::vector<GateChange> baseline_changes(const CheckJob& job);

/// Looser tolerances, and workloads or checks that no longer gate. Kernel rules are tried on the
/// kernels that the baselines name.
std::vector<GateChange> suite_changes(const Suite& earlier, const Suite& now,
                                      const std::string& target, const Baselines& baselines);

/// Whether the change replaces the workload's baseline by one with other figures.
bool brings_baseline(const Precedents& precedents, const std::string& id);

}  // namespace kernelgate
