#pragma once

#include <span>

namespace kernelgate {

/// The risk on each side of a 95% interval.
inline constexpr double kIntervalRisk = 0.025;

/// A value whose error follows Student's t distribution.
struct Estimate {
  double value = 0;
  double error = 0;
  double freedom = 0;  ///< Zero if nothing is known of the error.

  /// How far the truth lies above the value with chance `risk`, and likewise below. Can be
  /// infinite.
  [[nodiscard]] double margin(double risk) const;
  /// With an independent error added.
  [[nodiscard]] Estimate widened(double extra_error) const;
};

/// The mean without the lowest and highest fifth, with Tukey and McLaughlin's error.
Estimate trimmed_mean(std::span<const double> values);

/// `a - b` for independent estimates, with Welch's degrees of freedom.
Estimate difference(const Estimate& a, const Estimate& b);

}  // namespace kernelgate
