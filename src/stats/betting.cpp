#include "stats/betting.h"

#include <cmath>

namespace kernelgate {

double bet_on_sign(double observed, double expected, double spread) {
  // A t density with three degrees of freedom, on a floor that makes wild values count for nothing.
  constexpr double kFloor = 0.005;
  const auto likelihood = [&](double value) {
    return std::pow(1 + std::pow((value - expected) / spread, 2) / 3, -2) + kFloor;
  };
  return 2 * likelihood(observed) / (likelihood(observed) + likelihood(-observed));
}

}  // namespace kernelgate
