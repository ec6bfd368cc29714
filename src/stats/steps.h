#pragma once

#include <span>
#include <vector>

namespace kernelgate {

/// A lasting change of level. docs/history.md gives the method.
struct Step {
  size_t at = 0;  ///< The index of the first value at the new level.
  /// `earliest` and `latest` bound where the step could be, given the noise.
  size_t earliest = 0;
  size_t latest = 0;
  double before = 0;  ///< The level just before the step.
  double after = 0;
};

inline constexpr size_t kFewestForSteps = 8;

/// Finds the steps of a series. Spikes, wandering and constant slopes are not steps. Takes linear
/// time.
std::vector<Step> find_steps(std::span<const double> values);

/// The deviation of one value from its level, estimated so that neither steps nor spikes inflate
/// the result.
double point_noise(std::span<const double> values);

}  // namespace kernelgate
