#pragma once

// The decision, measure by measure. docs/verdicts.md gives the reasoning.

#include <optional>
#include <vector>

#include "gate/decide/machine_shift.h"
#include "gate/decide/quantity.h"
#include "gate/decide/shift.h"

namespace kernelgate {

enum class Decision { Undecided, Pass, Faster, Slower };

/// Why a measure is still open.
enum class Doubt { Noise, Erratic, MachineMoved, GpuState };

struct Finding {
  Quantity quantity;
  Shift shift;  ///< Less the two below.
  double machine = 0;
  double accepted = 0;
  Decision decision = Decision::Undecided;
  Doubt doubt = Doubt::Noise;
  /// The chance that this look passes a slowdown of twice the tolerance. Small, as looks are many.
  double pass_risk = 0.002;

  /// Whether even the best executions look slower.
  [[nodiscard]] bool leans_slower() const { return shift.best_gap > quantity.limit / 2; }
  /// For a pass: the smallest shift that would not have passed.
  [[nodiscard]] double detectable() const;
};

using Findings = std::vector<Finding>;

/// The circumstances of one look at the evidence.
struct RiskBudget {
  double false_alarm_rate = 0.01;  ///< For the whole job.
  size_t suspects = 1;             ///< Share that rate.
  size_t workloads = 1;  ///< Share it where the stored baselines may be the ones in error.
  bool last = false;     ///< No more executions will come.
};

/// Passes what agrees with the stored baseline, and leaves the rest open.
Findings screen(std::vector<Quantity> quantities);

/// `accepted` are measures from the old baseline to the one that the change brings along.
Findings decide_against_base(std::vector<Quantity> quantities, Sampling sampling,
                             const RiskBudget& risk, const std::vector<Quantity>& accepted = {});

Findings decide_against_baseline(std::vector<Quantity> quantities, const RiskBudget& risk,
                                 const std::optional<ControlReadings>& readings);

/// For a single execution, which says nothing of noise.
Findings decide_by_tolerance(std::vector<Quantity> quantities);

/// Of those that gate: Slower if any is; else Open if any is; else Faster if any is.
Decision overall_decision(const Findings& findings);

}  // namespace kernelgate
