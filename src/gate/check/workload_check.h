#pragma once

#include <optional>
#include <set>
#include <span>
#include <vector>

#include "gate/check/base_definition.h"
#include "gate/verdict/evidence.h"
#include "model/report.h"

namespace kernelgate {

/// The executions of one kind for one workload, and what they show so far.
struct ExecutionSeries {
  Purpose purpose = Purpose::Metrics;
  std::vector<Sample> now;      ///< The screening executions, then one for each round.
  size_t screened = 0;          ///< How many of `now` are screening executions.
  std::vector<Sample> witness;  ///< One execution for each round, if there is a witness.

  Findings against_baseline;      ///< All of `now` against the baseline, with no witness.
  Findings findings;              ///< The findings that the verdict rests on.
  Witness basis = Witness::None;  ///< The witness behind `findings`.
  bool open = true;               ///< More executions could change the verdict.

  /// The screening executions chose the suspect, so they are no evidence against it.
  [[nodiscard]] std::span<const Sample> fresh() const { return std::span(now).subspan(screened); }
};

/// The state of one workload while a check runs.
struct WorkloadCheck {
  const Workload* workload = nullptr;
  Rules rules;
  const Baseline* baseline = nullptr;  ///< Null unless a stored baseline can be compared with.
  std::vector<Difference> baseline_differences;  ///< Why the stored baseline cannot.

  std::vector<ExecutionSeries> series;
  Witness witness = Witness::None;
  int preparation = 0;
  bool abandoned = false;  ///< Measuring ended with nothing to compare.

  Evidence evidence;  ///< Gets failures as they happen, and findings when the check concludes.
  WorkloadRun run;
  int executions = 0;                       ///< Every launch for timing, on both sides.
  std::optional<Sample> base_failure;       ///< Why the base was given up as the witness.
  std::optional<Sample> profiling_failure;  ///< Why a regression has no kernels to explain it.
  /// The kinds of execution for which the base runs its own definition.
  std::map<Purpose, const BaseDefinition*> base_definitions;
  /// The kinds of execution for which the base failed under one definition, and took the other.
  std::set<Purpose> switched;

  [[nodiscard]] const BaseDefinition* base_definition_for(Purpose purpose) const {
    return base_definitions.contains(purpose) ? base_definitions.at(purpose) : nullptr;
  }

  void abandon() {
    abandoned = true;
    for (ExecutionSeries& each : series) each.open = false;
  }
};

}  // namespace kernelgate
