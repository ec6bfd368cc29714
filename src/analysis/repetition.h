#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace kernelgate {

/// `count` whole repeats of `period` symbols, from index `start`.
struct Repetition {
  size_t start = 0;
  size_t period = 0;
  size_t count = 0;
  std::vector<size_t> borders;  ///< With both ends. Only where the repeats differ in length.

  /// Where that many repeats have passed.
  [[nodiscard]] size_t border(size_t repeats) const {
    return borders.empty() ? start + period * repeats : borders[repeats];
  }
  [[nodiscard]] size_t end() const { return border(count); }
  bool operator==(const Repetition&) const = default;
};

/// The repetition that covers the most weight, if that is over half of all of it, with its shortest
/// period. A partial repeat is left out at the start, where warm-up is. Takes linear time.
std::optional<Repetition> dominant_repetition(std::span<const uint32_t> symbols,
                                              std::span<const uint32_t> weights);

}  // namespace kernelgate
