#pragma once

#include <span>
#include <vector>

namespace kernelgate {

/// A lasting change of level. docs/history.md gives the method.
struct Step {
  size_t at = 0;  ///< The first value at the new level.
  /// Where else it could be, given the noise.
  size_t earliest = 0;
  size_t latest = 0;
  double before = 0;  ///< The levels next to it.
  double after = 0;
};

inline constexpr size_t kFewestForSteps = 8;

/// Passes over spikes, wandering and even slopes. Takes time linear in the values.
std::vector<Step> find_steps(std::span<const double> values);

/// The deviation of one value from its level, which neither steps nor spikes inflate.
double point_noise(std::span<const double> values);

}  // namespace kernelgate
