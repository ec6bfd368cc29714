#pragma once

#include "gate/check/sampler.h"
#include "gate/decide/machine.h"

namespace kernelgate {

/// Keeps the findings of a check's series up to date, and closes the series that are decided.
class Assessor {
 public:
  Assessor(const CheckJob& job, std::vector<WorkloadCheck>& checks, const Sampler& sampler)
      : job_(job), checks_(checks), sampler_(sampler) {}

  /// Call when the series has other executions than before.
  void compare(const WorkloadCheck& check, ExecutionSeries& series) const;

  /// Reads the machine from all workloads. Returns whether the reading has changed.
  bool read_machine();
  [[nodiscard]] const MachineReading& reading() const { return reading_; }

  /// Decides the series' findings afresh, and leaves it open or closed.
  void weigh(const WorkloadCheck& check, ExecutionSeries& series, bool is_last = false) const;

  /// Decides the workload's open series afresh. A red closes them all.
  void decide(WorkloadCheck& check, bool is_last = false) const;

  /// Whether the series has to be run beside a witness, whatever its baseline says.
  [[nodiscard]] bool needs_witness(const WorkloadCheck& check, const ExecutionSeries& series) const;
  /// The side that still owes executions, whatever the decision is.
  [[nodiscard]] std::optional<Side> side_that_owes(const WorkloadCheck& check,
                                                   const ExecutionSeries& series) const;
  /// The most executions of one series after screening.
  [[nodiscard]] int budget_of(const WorkloadCheck& check) const;

  [[nodiscard]] Circumstances circumstances_of(const WorkloadCheck& check,
                                               const ExecutionSeries& series) const;

 private:
  [[nodiscard]] bool has_won_bets(const WorkloadCheck& check) const;
  [[nodiscard]] double first_suspects() const;

  const CheckJob& job_;
  std::vector<WorkloadCheck>& checks_;
  const Sampler& sampler_;
  MachineReading reading_;
};

/// The finding that more executions should be spent on, or null.
const Finding* worst_undecided(const ExecutionSeries& series);

}  // namespace kernelgate
