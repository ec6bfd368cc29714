#pragma once

// The wording of results that several parts of a report share.

#include "model/report.h"
#include "report/render/document.h"

namespace kernelgate {

std::string status_mark(Status status);
/// The mark of the workload's status, except that a known failure gets a neutral one.
std::string workload_mark(const WorkloadResult& workload);

/// A workload's mark, its status unless the status is pass, and its flags.
std::string status_phrase(const WorkloadResult& workload);

/// All metrics if there are at most `most`. Otherwise the worst metrics: at least `most`, and up to
/// five times as many if that many need attention.
std::vector<const MetricResult*> notable_metrics(std::span<const MetricResult> metrics,
                                                 size_t most);

std::string short_commit(const std::string& commit);

Text time_cell(std::optional<double> ns);

/// Labels for a workload's kernels and for the base's kernels that they came from.
struct KernelLabels {
  StringMap known;

  /// A kernel that changed too little to be known gets the label that it would have alone.
  [[nodiscard]] std::string at(const std::string& name) const;
};
KernelLabels kernel_labels(const WorkloadResult& workload);

/// Why a kernel's time changed, such as "slower calls", "more calls (2 → 4)" or "new".
std::string kernel_cause(const KernelResult& kernel);

/// A kernel's lineage and its changed properties; empty if nothing changed.
Text kernel_differences(const KernelResult& kernel, const KernelLabels& labels);

std::string interval_phrase(const MetricResult& metric);
std::string rule_phrase(const MetricResult& metric);

}  // namespace kernelgate
