#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "gate/decide/decide.h"
#include "model/report.h"

namespace kernelgate {

/// The executions of one kind for one workload, and what they show so far.
struct ExecutionSeries {
  Purpose purpose = Purpose::Metrics;
  std::vector<Sample> now;  ///< Those that screened it, then one for each round.
  size_t screened = 0;
  std::vector<Sample> witness;  ///< One for each round, if there is a witness.

  Findings against_baseline;  ///< Of all executions, with no witness.
  Findings findings;          ///< The ones that the verdict rests on.
  Witness basis = Witness::None;
  bool open = true;

  /// The screening executions chose the suspect, so they are no evidence against it.
  [[nodiscard]] std::span<const Sample> fresh() const { return std::span(now).subspan(screened); }
};

/// One workload's way through a check.
struct WorkloadCheck {
  const Workload* workload = nullptr;
  Rules rules;
  const Baseline* baseline = nullptr;    ///< Only if it can be compared with.
  std::vector<std::string> differences;  ///< Why the stored one cannot.
  std::vector<ExecutionSeries> series;
  Witness witness = Witness::None;
  int preparation = 0;

  /// Set by anything that ends the trial without a comparison.
  std::optional<Status> ended;
  /// Collects flags, notes, counts and accuracy on the way.
  WorkloadResult result;
  WorkloadRun record;

  void end(Status status, std::string reason) {
    ended = status;
    result.reason = std::move(reason);
    for (ExecutionSeries& each : series) each.open = false;
  }
};

}  // namespace kernelgate
