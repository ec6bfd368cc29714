#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace kernelgate {

/// A stretch of symbols that repeats back to back.
struct Repetition {
  std::vector<uint32_t> borders;  ///< The index at which each repeat starts, then the end.
  size_t period = 0;              ///< The length of the usual repeat.
  uint64_t signature = 0;         ///< Equal if the usual repeats hold the same symbols.

  [[nodiscard]] size_t count() const { return borders.size() - 1; }
};

/// A repetition with less than this share of the weight is not worth finding.
inline constexpr double kLeastLoopShare = 0.02;
/// Fewer repeats than this make a repetition only if they hold most of the weight.
inline constexpr size_t kFewestIterations = 3;

/// The repetitions, in order and without overlap. Repeats may differ in the order of their symbols,
/// and a minority of them may have a few symbols more or fewer. Of nested repetitions, the
/// outermost is taken.
///
/// The weights only rule out repetitions that do not matter, so the same symbols give the same
/// repetitions when some get heavier.
std::vector<Repetition> find_repetitions(std::span<const uint32_t> symbols,
                                         std::span<const uint32_t> weights);

}  // namespace kernelgate
