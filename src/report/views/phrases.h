#pragma once

// The wording of results that several parts of a report share.

#include <map>
#include <string>

#include "model/report.h"
#include "report/render/document.h"

namespace kernelgate {

std::string status_mark(Status status);

/// The mark, the status unless it is a plain pass, and the flags.
std::string status_phrase(const WorkloadResult& workload);

/// The name with its parameters, but for the batch, which has a column of its own.
Text test_name(const WorkloadResult& workload);

/// All of a few metrics. Of many, the worst that need attention, and at least `most`.
std::vector<const MetricResult*> notable_metrics(std::span<const MetricResult> metrics,
                                                 size_t most);

std::string short_commit(const std::string& commit);

Text time_cell(std::optional<double> ns);

/// Labels for a workload's kernels and for those that they came from.
using KernelLabels = std::map<std::string, std::string>;
KernelLabels kernel_labels(const WorkloadResult& workload);

/// "slower calls", "more calls (2 → 4)" or "new".
std::string kernel_cause(const KernelResult& kernel);

/// Its lineage and the properties that differ; empty if nothing does.
Text kernel_differences(const KernelResult& kernel, const KernelLabels& labels);

/// How many executions of each side, beside which witness.
std::string evidence_phrase(const WorkloadResult& workload);

std::string interval_phrase(const MetricResult& metric);
std::string rule_phrase(const MetricResult& metric);

}  // namespace kernelgate
