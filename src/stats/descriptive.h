#pragma once

#include <span>

namespace kernelgate {

// Each takes at least one value.

double mean(std::span<const double> values);

/// The sample standard deviation; zero for one value.
double deviation(std::span<const double> values);

/// Interpolates between neighbours.
double quantile(std::span<const double> values, double fraction);
double median(std::span<const double> values);

/// The median absolute deviation, scaled to match `deviation` on normal data.
double robust_deviation(std::span<const double> values);

}  // namespace kernelgate
