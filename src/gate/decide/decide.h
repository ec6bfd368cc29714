#pragma once

// The decision, quantity by quantity. docs/verdicts.md gives the reasoning.

#include <optional>
#include <vector>

#include "gate/decide/machine_shift.h"
#include "gate/decide/quantity.h"
#include "gate/decide/shift.h"

namespace kernelgate {

enum class Decision { Undecided, Pass, Faster, Slower };

/// Why a quantity is undecided.
enum class Doubt { Noise, Erratic, MachineMoved, GpuState };

struct Finding {
  Quantity quantity;
  Shift shift;          ///< What is left after `machine` and `accepted` are taken out.
  double machine = 0;   ///< The part of the shift that the control lays on the machine.
  double accepted = 0;  ///< The part that a baseline brought along by the change allows.
  Decision decision = Decision::Undecided;
  Doubt doubt = Doubt::Noise;
  /// The chance of passing a slowdown of twice the tolerance. It is small, because the evidence is
  /// tested again after every round.
  double pass_risk = 0.002;

  [[nodiscard]] bool gates() const { return quantity.gates; }
  /// Whether even the best executions look slower.
  [[nodiscard]] bool leans_slower() const { return shift.best_gap > quantity.limit / 2; }
  /// For a pass: the smallest shift that would not have passed.
  [[nodiscard]] double detectable() const;
};

using Findings = std::vector<Finding>;

/// How much risk of a false alarm one test of the evidence may take.
struct RiskBudget {
  double false_alarm_rate = 0.01;  ///< For the whole job.
  size_t suspects = 1;             ///< The series that share the false-alarm rate.
  size_t workloads =
      1;              ///< They share the rate in tests against stored baselines, which may be off.
  bool last = false;  ///< No more executions will come.
};

/// Passes what agrees with the stored baseline, and leaves the rest undecided.
Findings screen(std::vector<Quantity> quantities);

/// `accepted` are quantities from the old baseline to the one that the change brings along.
Findings decide_against_base(std::vector<Quantity> quantities, Sampling sampling,
                             const RiskBudget& risk, const std::vector<Quantity>& accepted = {});

Findings decide_against_baseline(std::vector<Quantity> quantities, const RiskBudget& risk,
                                 const std::optional<ControlReadings>& readings);

/// Decides by the tolerance alone, for a single execution, which says nothing of noise.
Findings decide_by_tolerance(std::vector<Quantity> quantities);

/// The worst decision among the findings that gate: Slower, then Undecided, then Faster, then Pass.
Decision overall_decision(const Findings& findings);

}  // namespace kernelgate
