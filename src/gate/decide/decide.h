#pragma once

// The decision, quantity by quantity. docs/verdicts.md gives the reasoning.

#include <optional>
#include <vector>

#include "gate/decide/shift_model.h"

namespace kernelgate {

enum class Decision { Undecided, Pass, Faster, Slower };

/// Why a quantity is undecided.
enum class Doubt {
  Noise,
  Hopeless,      ///< Only noisy, and too noisy for the rest of the budget to decide.
  Intermittent,  ///< Slow in some executions, and more often than the base.
  Erratic,       ///< Slow by amounts that vary, with no witness to say why.
  MachineMoved,
  GpuState,
};

struct Finding {
  Quantity quantity;
  Shift shift;          ///< What is left after `accepted` is taken out.
  double accepted = 0;  ///< The part that a baseline brought along by the change allows.
  Decision decision = Decision::Undecided;
  Doubt doubt = Doubt::Noise;
  bool widened = false;  ///< It passed at the tolerance that its own noise allows.

  [[nodiscard]] bool gates() const { return quantity.gates; }
  [[nodiscard]] bool leans_slower() const { return shift.size.value > quantity.limit / 2; }
  /// Whether it is faster by more than its tolerance and its noise.
  [[nodiscard]] bool looks_faster() const;
  /// How many of the change's executions are far slower than the base's level.
  [[nodiscard]] size_t slow_executions() const;
  /// For a pass: the smallest shift that would not have passed.
  [[nodiscard]] double detectable() const;
};

using Findings = std::vector<Finding>;

/// What, beside the model, shows that a slowdown is no accident.
enum class Proof {
  None,
  Bets,        ///< The bets on the coin have reached their goal.
  Steadiness,  ///< There is no witness, so nearly every execution has to be slow.
  TTest,       ///< The executions were handed in, so no coin chose them.
};

/// Of some executions, how many were slow.
struct SlowCount {
  size_t slow = 0;
  size_t all = 0;
};

/// All that a decision depends on beyond the costs.
struct Circumstances {
  Machine machine;
  bool may_be_stale = true;
  std::vector<Quantity> accepted;  ///< From the old baseline to the one that the change brings.

  Proof proof = Proof::None;
  double job_risk = 0.01;
  double risk = 0.01;   ///< The workload's share of the false-alarm rate, for a proof without bets.
  double suspects = 1;  ///< How many of the job's quantities looked slow at first.
  /// How often something unchanged is slow, apart from the base's own executions.
  SlowCount usually_slow;

  double spent = 0;  ///< The share of the budget that is gone. At 1, no more executions will come.
  bool has_seen_enough_of_gain = false;
};

Findings decide(std::vector<Quantity> quantities, const Circumstances& circumstances);

/// From -1 to 1: how strongly a cost speaks for the change's side, if the finding is a regression.
/// It depends on the side only through `accepted`, which counts against a red.
double edge_of(const Finding& finding, const Circumstances& circumstances, double cost, Side side);

/// Decides by the tolerance alone, for a single execution, which says nothing of noise.
Findings decide_by_tolerance(std::vector<Quantity> quantities);

/// The worst decision among the findings that gate: Slower, then Undecided, then Faster, then Pass.
Decision overall_decision(const Findings& findings);

}  // namespace kernelgate
