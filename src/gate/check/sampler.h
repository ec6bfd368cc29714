#pragma once

#include <optional>
#include <string>

#include "gate/check/attempt.h"
#include "gate/check/check.h"
#include "gate/check/workload_check.h"

namespace kernelgate {

/// Takes the executions of trials, and deals with those that fail.
class Sampler {
 public:
  Sampler(const Job& job, const CheckHooks& hooks);

  /// Adds an execution of the new side. A lasting failure ends the trial.
  bool sample_change(WorkloadCheck& check, ExecutionSeries& series);

  /// Adds an execution of the new side and one of the witness. If the witness fails, the trial
  /// starts over with the next best.
  bool sample_round(WorkloadCheck& check, ExecutionSeries& series, bool witness_first);

  void check_accuracy(WorkloadCheck& check);

  /// Gives the trial the best witness from `best` down, or ends it if nothing can be compared.
  void choose_witness(WorkloadCheck& check, Witness best = Witness::Base);

  /// One execution of the control, as a shift from its baseline.
  std::optional<double> read_control();
  [[nodiscard]] std::optional<double> control_shift(const Sample& sample) const;

  const BaseBuild& base();
  [[nodiscard]] const Attempts& attempts() const { return attempts_; }
  /// What the job's reader should know about the witnesses.
  [[nodiscard]] std::vector<std::string> notes() const;
  [[nodiscard]] std::string base_commit() const { return base_ ? base_->commit : ""; }
  [[nodiscard]] const std::optional<WorkloadRun>& control_record() const { return control_record_; }

 private:
  std::optional<Sample> sample_witness(WorkloadCheck& check, const ExecutionSeries& series);
  Sample run_control();
  void end_with_failure(WorkloadCheck& check, const ExecutionSeries& series, const Sample& failure);

  /// Whether a failure was there before the change. Where that cannot be told, `doubt` says why.
  struct Precedent {
    bool known = false;
    std::string doubt;
  };
  Precedent precedent_of(WorkloadCheck& check, Purpose purpose, const Sample& failure);

  const Job& job_;
  const CheckHooks& hooks_;
  Attempts attempts_;
  std::optional<BaseBuild> base_;
  const Baseline* control_baseline_ = nullptr;  ///< Null unless the control can serve.
  std::optional<WorkloadRun> control_record_;
  std::string control_note_;
};

}  // namespace kernelgate
