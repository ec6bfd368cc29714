#include "analysis/loop.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "util/hash.h"

namespace kernelgate {
namespace {

using Numbers = std::span<const uint32_t>;

constexpr size_t kFewestIterations = 4;

int64_t sum_of(Numbers weights) {
  return std::accumulate(weights.begin(), weights.end(), int64_t{0});
}

/// Finds the model's loop after an autotuner's runs. An autotuner calls each candidate many times
/// in a row, under the kernel name that the model uses too.
std::optional<Repetition> loop_after_tuning(Numbers symbols, Numbers weights) {
  constexpr size_t kShortestTuningRun = 32;
  constexpr size_t kSmallestModel = 3;
  // A model also repeats single kernels, such as fills, but such runs weigh little.
  const int64_t least_weight = sum_of(weights) / 100;
  size_t after = 0;
  for (size_t from = 0, to = 0; from < symbols.size(); from = to) {
    while (to < symbols.size() && symbols[to] == symbols[from]) ++to;
    if (to - from >= kShortestTuningRun && sum_of(weights.subspan(from, to - from)) > least_weight)
      after = to;
  }
  if (after == 0) return std::nullopt;
  auto loop = dominant_repetition(symbols.subspan(after), weights.subspan(after));
  if (!loop || loop->period < kSmallestModel || loop->count < kFewestIterations)
    return std::nullopt;
  loop->start += after;
  const bool has_tuned_kernel =
      std::ranges::count(symbols.subspan(loop->start, loop->period), symbols[after - 1]) > 0;
  return has_tuned_kernel ? loop : std::nullopt;
}

struct Usage {
  uint32_t symbol = 0;
  size_t count = 0;
  int64_t weight = 0;
  int64_t weight_before = 0;  ///< The weight of everything before the symbol's first use.
  int64_t reach = 0;          ///< The weight from the symbol's first use to its last.
};

std::vector<Usage> usages_in(Numbers symbols, Numbers weights) {
  std::vector<Usage> usages(std::ranges::max(symbols) + size_t{1});
  int64_t passed = 0;
  for (size_t i = 0; i < symbols.size(); passed += weights[i++]) {
    Usage& usage = usages[symbols[i]];
    if (usage.count++ == 0) usage = {.symbol = symbols[i], .count = 1, .weight_before = passed};
    usage.weight += weights[i];
    usage.reach = passed - usage.weight_before;
  }
  return usages;
}

/// A hash for each symbol, so that a sum of hashes identifies the symbols of a stretch in any
/// order. The lightest symbols, which together have a hundredth of the weight, get zero.
std::vector<uint64_t> signatures_of(std::vector<Usage> usages, int64_t total) {
  std::vector<uint64_t> signatures(usages.size());
  std::ranges::sort(usages, {}, &Usage::weight);
  int64_t light = 0;
  for (const Usage& usage : usages) {
    light += usage.weight;
    if (light > total / 100) signatures[usage.symbol] = quick_hash("", usage.symbol);
  }
  return signatures;
}

/// Cuts the symbols into pieces before each use of `anchor`. Finds the heaviest stretch of pieces
/// that holds, on average, exactly the symbols of the usual piece.
std::optional<Repetition> loop_around(uint32_t anchor, Numbers symbols, Numbers weights,
                                      const std::vector<uint64_t>& signatures,
                                      int64_t least_weight) {
  std::vector<size_t> cuts;
  std::vector<uint64_t> pieces;
  std::vector<int64_t> weight_before;
  int64_t passed = 0;
  for (size_t i = 0; i < symbols.size(); passed += weights[i++]) {
    if (symbols[i] == anchor) {
      cuts.push_back(i);
      pieces.push_back(0);
      weight_before.push_back(passed);
    }
    if (!pieces.empty()) pieces.back() += signatures[symbols[i]];
  }
  // If most pieces have the same signature, the median signature is that signature.
  auto sorted = pieces;
  std::ranges::nth_element(sorted, sorted.begin() + std::ssize(sorted) / 2);
  const uint64_t usual = sorted[sorted.size() / 2];
  if (2 * std::ranges::count(pieces, usual) <= std::ssize(pieces)) return std::nullopt;

  std::unordered_map<uint64_t, size_t> first_with_surplus;
  std::pair<size_t, size_t> stretch;
  uint64_t surplus = 0;
  for (size_t last = 0; last < cuts.size(); surplus += pieces[last++] - usual) {
    const size_t first = first_with_surplus.try_emplace(surplus, last).first->second;
    const int64_t weight = weight_before[last] - weight_before[first];
    if (last - first < kFewestIterations || weight <= least_weight) continue;
    least_weight = weight;
    stretch = {first, last};
  }
  const auto [first, last] = stretch;
  if (first == last) return std::nullopt;
  const auto borders = std::span(cuts).subspan(first, last - first + 1);
  return Repetition{.start = cuts[first],
                    .period = (cuts[last] - cuts[first]) / (last - first),
                    .count = last - first,
                    .borders = {borders.begin(), borders.end()}};
}

/// Finds a loop whose iterations are not identical: streams interleave differently, and a runtime
/// adds a fill or a copy now and then. A kernel that runs once per iteration still marks the
/// iterations' borders.
std::optional<Repetition> approximate_loop(Numbers symbols, Numbers weights) {
  constexpr size_t kAnchorsTried = 8;
  const int64_t total = sum_of(weights);
  if (total == 0) return std::nullopt;
  auto anchors = usages_in(symbols, weights);
  const auto signatures = signatures_of(anchors, total);
  // An anchor that is a large part of all calls marks off no iterations, and would cost memory.
  constexpr size_t kMostIterations = 100'000;
  std::erase_if(anchors, [&](const Usage& usage) {
    return usage.count <= kFewestIterations || usage.count > kMostIterations ||
           usage.reach <= total / 2;
  });
  std::ranges::stable_sort(anchors, {}, &Usage::count);
  anchors.resize(std::min(anchors.size(), kAnchorsTried));
  for (const Usage& anchor : anchors) {
    if (auto loop = loop_around(anchor.symbol, symbols, weights, signatures, total / 2))
      return loop;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Repetition> find_loop(Numbers symbols, Numbers weights) {
  auto exact = dominant_repetition(symbols, weights);
  if (exact && exact->period > 1) return exact;
  if (auto tuned = loop_after_tuning(symbols, weights)) return tuned;
  return exact ? std::move(exact) : approximate_loop(symbols, weights);
}

}  // namespace kernelgate
