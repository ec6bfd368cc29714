#pragma once

#include <span>

namespace kernelgate {

// Each function here needs at least one value.

double mean(std::span<const double> values);

/// The sample standard deviation; zero for one value.
double deviation(std::span<const double> values);

/// The quantile, interpolated linearly between neighbouring values.
double quantile(std::span<const double> values, double fraction);
double median(std::span<const double> values);

/// The median absolute deviation, scaled to match `deviation` on normal data.
double robust_deviation(std::span<const double> values);

}  // namespace kernelgate
