#include "analysis/repetition.h"

#include <algorithm>
#include <numeric>

namespace kernelgate {
namespace {

/// For each position, the length of its common prefix with the text from `anchor` on (the Z
/// algorithm).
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

/// Prefix sums of the weights. To save memory, only every 64th sum is stored.
class WeightBefore {
 public:
  explicit WeightBefore(std::span<const uint32_t> weights) : weights_(weights) {
    while (sums_.size() * kSpacing <= weights.size())
      sums_.push_back(added(sums_.size() - 1, kSpacing));
  }

  int64_t operator[](size_t count) const { return added(count / kSpacing, count % kSpacing); }

 private:
  static constexpr size_t kSpacing = 64;

  [[nodiscard]] int64_t added(size_t stored, size_t more) const {
    const auto rest = weights_.subspan(stored * kSpacing, more);
    return std::accumulate(rest.begin(), rest.end(), sums_[stored]);
  }

  std::span<const uint32_t> weights_;
  std::vector<int64_t> sums_{0};
};

}  // namespace

// A repetition that covers over half the weight contains the weighted middle. So for each period,
// only the symbols one period before and after the middle need comparing with the symbols around
// the middle.
std::optional<Repetition> dominant_repetition(std::span<const uint32_t> symbols,
                                              std::span<const uint32_t> weights) {
  const size_t size = symbols.size();
  const WeightBefore before(weights);
  const int64_t half = before[size] / 2;
  if (size < 2 || before[size] == 0) return std::nullopt;
  size_t middle = 0;
  for (int64_t reached = weights[0]; reached <= half;) reached += weights[++middle];

  const auto forward = agreement(symbols.begin(), size, middle);
  const auto backward = agreement(symbols.rbegin(), size, size - middle);
  std::optional<Repetition> best;
  std::pair<size_t, size_t> best_stretch;
  int64_t best_weight = half;
  for (size_t period = 1; period <= size / 2; ++period) {
    for (const size_t other : {middle + period, middle - period}) {
      if (other > size) continue;  // Also catches the wrap below zero.
      const size_t start = std::min(middle, other) - backward[size - other];
      const size_t end = std::max(middle, other) + forward[other];
      if (end - start < 2 * period || std::pair(start, end) == best_stretch) continue;
      const size_t count = (end - start) / period;
      const Repetition found{end - count * period, period, count};
      if (before[end] - before[start] > best_weight && before[end] - before[found.start] > half) {
        best = found;
        best_stretch = {start, end};
        best_weight = before[end] - before[start];
      }
    }
  }
  return best;
}

}  // namespace kernelgate
