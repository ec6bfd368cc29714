#pragma once

#include <cstdint>
#include <optional>
#include <span>

namespace kernelgate {

/// `count` whole repeats of `period` symbols, from index `start`.
struct Repetition {
  size_t start = 0;
  size_t period = 0;
  size_t count = 0;

  [[nodiscard]] size_t end() const { return start + period * count; }
  bool operator==(const Repetition&) const = default;
};

/// The repetition that covers the most weight, if that is over half of all of it, with its shortest
/// period. A partial repeat is left out at the start, where warm-up is. Takes linear time.
std::optional<Repetition> dominant_repetition(std::span<const uint32_t> symbols,
                                              std::span<const uint32_t> weights);

}  // namespace kernelgate
