#pragma once

#include <span>

namespace kernelgate {

/// The logarithm of the chance that two samples of one distribution lie as far apart, in this
/// direction. It is the lower of the median test's and Mann and Whitney's.
double log_chance_of_separation(std::span<const double> a, std::span<const double> b);

/// How much each value's rank follows the one before it, from -1 to 1.
double rank_autocorrelation(std::span<const double> values);

}  // namespace kernelgate
