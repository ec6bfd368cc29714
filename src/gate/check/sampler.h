#pragma once

#include <optional>

#include "gate/check/attempt.h"
#include "gate/check/check.h"
#include "gate/check/control.h"
#include "gate/check/workload_check.h"

namespace kernelgate {

/// Takes a check's executions, and records in a workload's evidence how each side failed.
class Sampler {
 public:
  Sampler(const CheckJob& job, const CheckHooks& hooks);

  /// Adds an execution of the change. Returns false after a lasting failure or an interruption.
  bool sample_change(WorkloadCheck& check, ExecutionSeries& series);

  /// Adds an execution of the change and one of the witness. If the witness fails, the workload
  /// starts its rounds over with the next best witness.
  bool sample_round(WorkloadCheck& check, ExecutionSeries& series, bool witness_first);

  void check_accuracy(WorkloadCheck& check);

  /// Gives the workload the best witness from `best` down, or abandons it if nothing is left to
  /// compare it with.
  void choose_witness(WorkloadCheck& check, Witness best = Witness::Base);

  /// Executes the control once, and returns its shift from its baseline.
  std::optional<double> read_control();

  [[nodiscard]] const Attempts& attempts() const { return attempts_; }
  [[nodiscard]] const Control& control() const { return control_; }
  /// Empty unless the check has needed the base.
  [[nodiscard]] const std::optional<BaseBuild>& base_build() const { return base_; }

 private:
  BaseBuild::State base_state();
  Attempt attempt(WorkloadCheck& check, Side side, Purpose purpose);
  std::optional<Sample> sample_base(WorkloadCheck& check, Purpose purpose);
  /// Adds what the baseline and the base say of a failure of the change.
  void look_for_precedent(WorkloadCheck& check, Purpose purpose, Outcomes& outcomes);

  const CheckJob& job_;
  const CheckHooks& hooks_;
  Attempts attempts_;
  Control control_;
  std::optional<BaseBuild> base_;
};

}  // namespace kernelgate
