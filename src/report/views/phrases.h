#pragma once

// The wording of results that several parts of a report share.

#include "model/history.h"
#include "report/render/document.h"

namespace kernelgate {

std::string status_mark(Status status);
/// The mark of the workload's status, or of its wrong results, known failure or acceptance.
std::string workload_mark(const WorkloadResult& workload);

/// A workload's mark, its status unless the status is pass, and its flags.
std::string status_phrase(const WorkloadResult& workload);

/// All metrics if there are at most `most`. Otherwise the worst metrics: at least `most`, and up to
/// five times as many if that many need attention.
std::vector<const MetricResult*> notable_metrics(std::span<const MetricResult> metrics,
                                                 size_t most);

/// Imported histories may have versions or build numbers in place of commits.
std::string commit_label(const std::string& commit);
std::string range_label(const std::array<std::string, 2>& range);
/// Also for a series with values that are not above zero.
std::string history_change_phrase(const Change& change);

/// Remarks are separated by semicolons.
void add_remark(Text& remarks, const Text& remark);

Text time_cell(std::optional<double> ns);
Text quantity_cell(std::optional<double> value, const std::string& unit);
/// A change in speed in words, which sorts with the worst as the largest.
Text change_cell(std::optional<double> change, const Metric& metric);
/// The change in speed from one time to another, if there are both.
std::optional<double> speed_change_of(double base_ns, double new_ns);

/// A sentence with one full stop at its end.
std::string with_full_stop(std::string sentence);

/// The metric that decides the workload's status, or else its first. Null if there is none, or if
/// only a kernel or a region made the workload red.
const MetricResult* deciding_metric(const WorkloadResult& workload);
/// The change in speed by that metric, or else by the first, or else zero.
double deciding_change(const WorkloadResult& workload);

/// Labels for a workload's kernels and for the base's kernels that they came from.
struct KernelLabels {
  StringMap known;

  /// A kernel that changed too little to be known gets the label that it would have alone.
  [[nodiscard]] Text at(const std::string& name) const;
};
KernelLabels kernel_labels(const WorkloadResult& workload);

/// A kernel's calls, lineage and properties as far as they changed, or else empty.
Text kernel_differences(const KernelResult& kernel, const KernelLabels& labels);

std::string interval_phrase(const MetricResult& metric);
std::string rule_phrase(const MetricResult& metric);

}  // namespace kernelgate
