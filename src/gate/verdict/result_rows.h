#pragma once

#include <span>

#include "gate/decide/decide.h"
#include "model/report.h"

namespace kernelgate {

Status status_of(Decision decision);

/// Once a workload is red, its other parts are evidence and need no confirmation of their own.
Status part_status(const Finding& finding, Status workload);

/// Adds a metric row for each overall finding. The result's status must be set.
void add_metrics(WorkloadResult& result, const Findings& findings);

/// Adds rows with status `new` for what was measured and has no row yet.
void add_unmatched_metrics(WorkloadResult& result, const Identity& workload, const Rules& rules,
                           std::span<const Sample> now);

/// Says where the time went: kernels, regions and the split of an iteration.
/// With no base, every kernel is new.
void add_kernels(WorkloadResult& result, const Rules& rules, const Findings& findings,
                 std::span<const Sample> base, std::span<const Sample> now);

/// Makes it an error if, of the kernels that count, none ran any more.
void refuse_if_idle(WorkloadResult& result);

}  // namespace kernelgate
