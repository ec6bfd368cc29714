#pragma once

#include <optional>
#include <random>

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

  /// Adds an execution of the witness. If that fails, the workload gets the next best witness.
  bool sample_witness(WorkloadCheck& check, ExecutionSeries& series);

  /// Tries one profiled execution for both kernels and metrics. If it fails, the executions without
  /// the profiler have to show whether the profiler is at fault.
  void try_profiled(WorkloadCheck& check);

  void check_accuracy(WorkloadCheck& check);

  /// If executions of this kind have failed, asks the baseline and the base whose fault that is. An
  /// occasional failure is repeated on both sides.
  void attribute_failures(WorkloadCheck& check, Purpose purpose);

  /// Gives the workload the best witness from `best` down, or abandons it if nothing is left to
  /// compare it with.
  void choose_witness(WorkloadCheck& check, Witness best = Witness::Base);

  void read_control() { control_.execute(attempts_); }

  /// True until the base is known to be of no use.
  [[nodiscard]] bool may_have_base() const {
    return !base_ || base_->state == BaseBuild::State::Ready;
  }
  [[nodiscard]] const Attempts& attempts() const { return attempts_; }
  [[nodiscard]] const Control& control() const { return control_; }
  /// Empty unless the check has needed the base.
  [[nodiscard]] const std::optional<BaseBuild>& base_build() const { return base_; }

 private:
  BaseBuild::State base_state();
  /// Executes, counts the executions in the workload's evidence, and returns the last of them.
  Sample attempt(WorkloadCheck& check, Side side, Purpose purpose, Retry retry);
  /// A base that cannot run one side's definition of the workload runs the other's from then on.
  Sample attempt_base(WorkloadCheck& check, Purpose purpose);
  /// An edit of `env` that may be what slows the workload must not slow the base too.
  void spare_base_the_edit(WorkloadCheck& check) const;
  /// Why the base that was asked for leaves the workload undecided, or empty.
  [[nodiscard]] std::string base_fault(const WorkloadCheck& check) const;
  /// Runs the base for the first time, beside a change that has failed.
  void ask_base(WorkloadCheck& check, Purpose purpose);
  std::optional<Sample> sample_base(WorkloadCheck& check, Purpose purpose);
  void replace_witness(WorkloadCheck& check, ExecutionSeries& series);
  [[nodiscard]] Reference missing_reference(const WorkloadCheck& check) const;
  bool base_can_testify(WorkloadCheck& check, Outcomes& outcomes);

  const CheckJob& job_;
  const CheckHooks& hooks_;
  Attempts attempts_;
  Control control_;
  std::optional<BaseBuild> base_;
  std::mt19937 random_;
  double repeat_seconds_ = 0;
};

}  // namespace kernelgate
