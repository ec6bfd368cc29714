#pragma once

#include <algorithm>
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
  /// The change's executions. Rates that are estimated from profiled ones come first.
  std::vector<Sample> now;
  std::vector<Sample> base;
  std::vector<double> control;  ///< The control's shifts, where it ran for this series.
  int spent = 0;                ///< The executions since screening, the witness's included.

  Findings findings;          ///< Against the base if that has run, and else against the baseline.
  Findings against_baseline;  ///< Empty unless `findings` are against the base.
  bool open = true;           ///< More executions could change the verdict.

  [[nodiscard]] size_t estimated() const {
    return static_cast<size_t>(std::ranges::count_if(now, &Sample::estimated));
  }
  [[nodiscard]] const Findings& baseline_findings() const {
    return base.empty() ? findings : against_baseline;
  }
  /// The witness behind `findings`.
  [[nodiscard]] Witness basis() const {
    if (!base.empty()) return Witness::Base;
    return control.empty() ? Witness::None : Witness::Control;
  }
};

/// The state of one workload while a check runs.
struct WorkloadCheck {
  const Workload* workload = nullptr;
  Rules rules;
  const Baseline* baseline = nullptr;  ///< Null unless a stored baseline can be compared with.
  std::vector<Difference> baseline_differences;  ///< Why the stored baseline cannot.

  std::vector<ExecutionSeries> series;
  std::optional<Witness> witness;  ///< Chosen when it is first needed, since that builds the base.
  double wealth = 1;               ///< The product of its bets.
  bool estimates_rates = false;    ///< Its profiled executions also screen its metrics.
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
  const Baseline* replaced_baseline = nullptr;  ///< Set if the change's own accepts a slowdown.

  /// The baseline that the report compares with. There must be one.
  [[nodiscard]] const Baseline& shown_baseline() const {
    return replaced_baseline != nullptr ? *replaced_baseline : *baseline;
  }

  [[nodiscard]] const BaseDefinition* base_definition_for(Purpose purpose) const {
    return base_definitions.contains(purpose) ? base_definitions.at(purpose) : nullptr;
  }

  [[nodiscard]] bool is_red() const {
    return std::ranges::any_of(series, [](const ExecutionSeries& each) {
      return !each.open && overall_decision(each.findings) == Decision::Slower;
    });
  }

  void abandon() {
    abandoned = true;
    for (ExecutionSeries& each : series) each.open = false;
  }
};

}  // namespace kernelgate
