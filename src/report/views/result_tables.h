#pragma once

// The tables that have a row for each of several workloads.

#include <span>

#include "model/report.h"
#include "report/render/document.h"

namespace kernelgate {

using Workloads = std::vector<const WorkloadResult*>;

/// Makes the tables of one report, in which no two workloads have the same label.
class ResultTables {
 public:
  explicit ResultTables(const Report& report);

  /// Each workload with the figure that decided it: a table of rates, and one of other figures.
  [[nodiscard]] Document results(std::span<const WorkloadResult* const> workloads) const;
  [[nodiscard]] Table accuracy(std::span<const WorkloadResult* const> workloads) const;
  [[nodiscard]] Table memory(std::span<const WorkloadResult* const> workloads) const;
  /// `most` bounds the metrics of each workload.
  [[nodiscard]] Table evidence(std::span<const WorkloadResult* const> workloads, size_t most) const;

  /// The target's name if the report has several, and otherwise empty.
  [[nodiscard]] Text target(const WorkloadResult& workload) const;

 private:
  /// The cells for test, target and batch.
  [[nodiscard]] std::vector<Text> row(const WorkloadResult& workload, std::vector<Text> rest) const;

  const Report& report_;
  StringMap labels_;
  bool has_several_targets_ = false;
};

}  // namespace kernelgate
