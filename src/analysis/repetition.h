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
  /// The index at which each repeat starts, then the end. Empty if all repeats have the same
  /// length.
  std::vector<size_t> borders;

  /// The index that is reached after a number of repeats.
  [[nodiscard]] size_t border(size_t repeats) const {
    return borders.empty() ? start + period * repeats : borders[repeats];
  }
  [[nodiscard]] size_t end() const { return border(count); }
  bool operator==(const Repetition&) const = default;
};

/// The repetition that covers the most weight, with its shortest period; nothing unless it covers
/// over half of the total weight. A partial repeat is left out at the start, where warm-up is.
/// Takes linear time.
std::optional<Repetition> dominant_repetition(std::span<const uint32_t> symbols,
                                              std::span<const uint32_t> weights);

}  // namespace kernelgate
