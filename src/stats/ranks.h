#pragma once

#include <span>

namespace kernelgate {

/// The logarithm of a one-sided p-value for two samples coming from one distribution. The p-value
/// is the lower of the median test's and the Mann-Whitney test's.
double log_chance_of_separation(std::span<const double> a, std::span<const double> b);

/// The lag-1 autocorrelation of the values' ranks, from -1 to 1.
double rank_autocorrelation(std::span<const double> values);

}  // namespace kernelgate
