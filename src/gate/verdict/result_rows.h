#pragma once

// The rows of metrics, kernels and regions in a workload's result, whose status must be set.

#include <span>

#include "gate/decide/decide.h"
#include "gate/kernels/trace_comparison.h"
#include "model/report.h"

namespace kernelgate {

/// The status of one metric, kernel or region. Once a workload is red, its other parts only explain
/// the regression, so they need no confirmation of their own.
Status part_status(const Finding& finding, Status workload);

/// Whether the finding is about an iteration's length or all phases, and says more than the finding
/// about the kernel time.
bool is_notable_profile_time(const Finding& finding, const Findings& findings, Status workload);

/// Adds a metric row for each overall finding.
void add_metrics(WorkloadResult& result, const Findings& findings);

/// Adds rows with status `new` for what was measured and has no row yet.
void add_unmatched_metrics(WorkloadResult& result, const Identity& workload, const Rules& rules,
                           std::span<const Sample> now);

/// Adds the peaks of memory. One that gates has the figures of its metric.
void add_memory_rows(WorkloadResult& result, const SamplePair& samples);

/// Has the kernels' figures rest on the executions that the finding on the kernel time rests on.
void average_as_decided(ComparedSamples& compared, const Rules& rules, const Findings& findings);

/// Whether an overall figure or a region is beyond the tolerance that holds with nothing accepted.
bool exceeds_usual_tolerance(const Finding& finding);

/// Says where the time went: kernels, regions and the split of an iteration.
/// With no base, every kernel is new.
void add_kernels(WorkloadResult& result, const Rules& rules, const Findings& findings,
                 const ComparedSamples& compared);

}  // namespace kernelgate
