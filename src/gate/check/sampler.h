#pragma once

#include <optional>
#include <string>

#include "gate/check/attempt.h"
#include "gate/check/check.h"
#include "gate/check/workload_check.h"

namespace kernelgate {

/// Takes the executions of trials, and deals with those that fail.
class Examiner {
 public:
  Examiner(const Job& job, const Lab& lab);

  /// Adds an execution of the new side. A lasting failure ends the trial.
  bool measure(Trial& trial, Track& track);

  /// Adds an execution of the new side and one of the witness. If the witness fails, the trial
  /// starts over with the next best.
  bool measure_round(Trial& trial, Track& track, bool witness_first);

  void check_accuracy(Trial& trial);

  /// Gives the trial the best witness from `best` down, or ends it if nothing can be compared.
  void choose_witness(Trial& trial, Witness best = Witness::Base);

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
  std::optional<Sample> measure_witness(Trial& trial, const Track& track);
  Sample run_control();
  void end_with_failure(Trial& trial, const Track& track, const Sample& failure);

  /// Whether a failure was there before the change. Where that cannot be told, `doubt` says why.
  struct Precedent {
    bool known = false;
    std::string doubt;
  };
  Precedent precedent_of(Trial& trial, Purpose purpose, const Sample& failure);

  const Job& job_;
  const Lab& lab_;
  Attempts attempts_;
  std::optional<BaseBuild> base_;
  const Baseline* control_baseline_ = nullptr;  ///< Null unless the control can serve.
  std::optional<WorkloadRun> control_record_;
  std::string control_note_;
};

}  // namespace kernelgate
