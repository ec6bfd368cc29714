#pragma once

#include <span>

namespace kernelgate {

/// The risk on each side of a 95% interval.
inline constexpr double kIntervalRisk = 0.025;

/// A value whose error follows Student's t distribution.
struct Estimate {
  double value = 0;
  double error = 0;
  double freedom = 0;  ///< The degrees of freedom; zero if the error is unknown.

  /// The one-sided margin: the truth lies more than this far above the value with chance `risk`,
  /// and likewise below. Infinite if the error is unknown.
  [[nodiscard]] double margin(double risk) const;
};

/// The mean without the lowest and highest fifth, with Tukey and McLaughlin's error.
Estimate trimmed_mean(std::span<const double> values);

}  // namespace kernelgate
