#pragma once

#include <span>

#include "gate/decide.h"
#include "model/report.h"

namespace kernelgate {

/// Adds a metric row for each overall finding. The result's status must be set.
void add_metrics(WorkloadResult& result, const Findings& findings);

/// Adds rows with status `new` for what was measured and has no row yet.
void add_unmatched_metrics(WorkloadResult& result, const Identity& workload, const Rules& rules,
                           std::span<const Sample> now);

/// Says where the time went: kernels, regions and the split of an iteration.
/// With no base, every kernel is new.
void add_kernels(WorkloadResult& result, const Rules& rules, const Findings& findings,
                 std::span<const Sample> base, std::span<const Sample> now);

/// For a regression: where to look next. `command` is a shell line that runs the workload.
void add_advice(WorkloadResult& result, const std::string& command, bool on_amd_gpu);

/// What turned the workload red, in one sentence.
std::string regression_reason(const WorkloadResult& result, const Findings& findings);

/// Makes it an error if, of the kernels that count, none ran any more.
void refuse_if_idle(WorkloadResult& result);

}  // namespace kernelgate
