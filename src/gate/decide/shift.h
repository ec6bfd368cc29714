#pragma once

#include "gate/decide/quantity.h"
#include "stats/estimate.h"

namespace kernelgate {

/// How much a measure's cost rose from the base to the new side.
struct Shift {
  Estimate size;
  double base_cost = 0;
  /// The same between each side's best executions, which no disturbance can inflate.
  double best_gap = 0;
  /// Whether most executions bear `size` out, rather than a few quiet ones.
  bool solid = false;
};

enum class Sampling {
  Paired,  ///< The n-th executions of both sides ran next to each other.
  Separate,
};

/// Against executions of the base. `last` accepts fewer of them, since no more will come.
Shift shift_from_base(const Quantity& quantity, Sampling sampling, bool last);

/// Against a stored baseline, whose own error and drift stay however often the new side runs.
Shift shift_from_baseline(const Quantity& quantity);

/// `a[i] - b[i]` for as many as both have.
std::vector<double> differences(std::span<const double> a, std::span<const double> b);

}  // namespace kernelgate
