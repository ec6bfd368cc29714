#include "model/history.h"

#include <algorithm>

namespace kernelgate {

bool Series::is_positive() const {
  const auto count = [&](auto holds) {
    return std::ranges::count_if(values, [&](auto value) { return value && holds(*value); });
  };
  return count([](double value) { return value < 0; }) == 0 &&
         3 * count([](double value) { return value == 0; }) <
             count([](double value) { return value > 0; });
}

}  // namespace kernelgate
