#include "analysis/repetition.h"

#include <algorithm>
#include <numeric>
#include <vector>

namespace kernelgate {
namespace {

/// For each position of `text`, how far it agrees with the text from `anchor` on (Z algorithm).
template <typename Text>
std::vector<uint32_t> agreement(Text text, size_t size, size_t anchor) {
  std::vector<uint32_t> lengths(size + 1, 0);
  const auto scan = [&](size_t from, size_t to) {
    size_t box_start = 0;
    size_t box_end = 0;
    for (size_t i = from; i < to; ++i) {
      size_t length =
          i < box_end ? std::min<size_t>(box_end - i, lengths[anchor + i - box_start]) : 0;
      while (std::max(i, anchor) + length < size && text[i + length] == text[anchor + length])
        ++length;
      lengths[i] = static_cast<uint32_t>(length);
      if (i + length > box_end) {
        box_start = i;
        box_end = i + length;
      }
    }
  };
  lengths[anchor] = static_cast<uint32_t>(size - anchor);
  scan(anchor + 1, size);
  scan(0, anchor);
  return lengths;
}

}  // namespace

// Whatever covers over half the weight holds the weighted middle. So it is enough to find, for each
// period, how far the symbols one period before or after the middle agree with those around it.
std::optional<Repetition> dominant_repetition(std::span<const uint32_t> symbols,
                                              std::span<const int64_t> weights) {
  const size_t size = symbols.size();
  std::vector<int64_t> before(size + 1, 0);
  std::partial_sum(weights.begin(), weights.end(), before.begin() + 1);
  const int64_t half = before.back() / 2;
  if (size < 2 || before.back() == 0) return std::nullopt;
  const auto middle =
      static_cast<size_t>(std::ranges::upper_bound(before, half) - before.begin()) - 1;

  const auto forward = agreement(symbols.begin(), size, middle);
  const auto backward = agreement(symbols.rbegin(), size, size - middle);
  std::optional<Repetition> best;
  int64_t best_weight = half;
  for (size_t period = 1; period <= size / 2; ++period) {
    for (const size_t other : {middle + period, middle - period}) {
      if (other > size) continue;  // Also catches the wrap below zero.
      const size_t start = std::min(middle, other) - backward[size - other];
      const size_t end = std::max(middle, other) + forward[other];
      const size_t count = (end - start) / period;
      const Repetition found{end - count * period, period, count};
      if (count >= 2 && before[end] - before[start] > best_weight &&
          before[end] - before[found.start] > half) {
        best = found;
        best_weight = before[end] - before[start];
      }
    }
  }
  return best;
}

}  // namespace kernelgate
