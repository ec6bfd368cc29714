#pragma once

// The one model of how much slower a quantity is. docs/verdicts.md gives the formulas.

#include <algorithm>

#include "gate/decide/quantity.h"
#include "stats/estimate.h"

namespace kernelgate {

/// How today's machine differs from that of the baselines, in log cost.
struct Machine {
  double shift = 0;    ///< What all workloads share, as far as a witness has shown it.
  double scatter = 0;  ///< How far one workload may lie from that.
};

/// How far a quantity's level may be from its stored one, in the units of its cost.
struct Expectation {
  Machine machine;
  bool may_be_stale = true;  ///< Only a base can tell, so with none the baseline is taken as fresh.
  double accepted = 0;       ///< A slowdown that is allowed, and so is added to the base's costs.
};

/// How much a quantity's cost rose from the base to the change.
struct Shift {
  Estimate size;  ///< Between the undisturbed executions, without the machine's part.
  double base_cost = 0;
  double machine = 0;    ///< The machine's part, if the base's level is that of a baseline.
  double likeliest = 0;  ///< The peak of the likelihood, in which a large gain needs proof.
  double bound = 0;      ///< Any larger slowdown is ruled out.
  double chance = 0;     ///< That the slowdown is beyond the tolerance.
  double noise = 0;
  /// The least and greatest cost that `size` rests on. Nothing for a level that no execution gave.
  std::optional<std::ranges::minmax_result<double>> base_range;
  std::optional<std::ranges::minmax_result<double>> new_range;
};

/// The likelihood of each level of the base and of the change, on a grid.
class ShiftModel {
 public:
  ShiftModel(const Quantity& quantity, const Expectation& expectation);

  [[nodiscard]] Shift shift() const;

  /// From -1 to 1: how much likelier a cost is to be the change's than the base's, if the change is
  /// slower than its tolerance allows.
  [[nodiscard]] double edge(double cost) const;

 private:
  /// The likelihoods for one size of the noise.
  struct Layer {
    double noise = 0;
    double weight = 0;
    std::vector<double> base;
    std::vector<double> now;
  };

  void lay_out_grid();
  void add_layers();
  [[nodiscard]] bool is_plainly_unchanged() const;
  [[nodiscard]] double drift(double noise) const;
  [[nodiscard]] double prior_of(int steps) const;
  /// The figures that a report shows, from the executions that lie near these levels.
  [[nodiscard]] Shift measured(double base_level, double new_level, double noise) const;

  const Quantity& quantity_;
  Expectation expectation_;
  std::vector<double> base_;        ///< The base's executions, with the accepted slowdown added.
  std::optional<double> expected_;  ///< The stored level, moved with the machine.
  double stored_noise_ = 0;
  double low_ = 0;
  double step_ = 0;
  size_t cells_ = 0;
  std::vector<Layer> layers_;  ///< Empty if the quantity is plainly unchanged.
};

/// How far a baseline may be off today, with no scatter of the machine.
double usual_drift(const Quantity& quantity, double noise);

}  // namespace kernelgate
