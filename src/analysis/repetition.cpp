#include "analysis/repetition.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <unordered_map>

#include "util/hash.h"

// Every symbol is tried as an anchor, whose uses cut the sequence into pieces. Where the anchor is
// used once in each repeat, most pieces hold the same symbols. A sum of hashes tells that for a
// piece of any length in one step, so trying all anchors takes linear time.

namespace kernelgate {
namespace {

using Numbers = std::span<const uint32_t>;

/// The positions from `from` up to `to`.
struct Stretch {
  size_t from = 0;
  size_t to = 0;
};

/// Consecutive pieces of one anchor, of which the first and the last are usual.
struct Chain {
  size_t first = 0;
  size_t last = 0;
  size_t unusual = 0;
  size_t unexplained = 0;  ///< The symbols that the unusual pieces take off the score.
};

class Finder {
 public:
  Finder(Numbers symbols, Numbers weights) : symbols_(symbols) {
    std::vector<uint32_t> hashes(symbols.empty() ? 0 : std::ranges::max(symbols) + size_t{1});
    for (size_t i = 0; i < hashes.size(); ++i) hashes[i] = static_cast<uint32_t>(quick_hash("", i));
    hash_before_.reserve(symbols.size() + 1);
    weight_before_.reserve(symbols.size() + 1);
    for (size_t i = 0; i < symbols.size(); ++i) {
      hash_before_.push_back(hash_before_.back() + hashes[symbols[i]]);
      weight_before_.push_back(weight_before_.back() + weights[i]);
    }
  }

  /// Appends the best repetition in the range, and those on either side of it.
  void search(Stretch range, std::vector<Repetition>& found) {
    if (!matters(range)) return;
    auto best = best_in(range);
    if (!best) return;
    const size_t end = best->borders.back();
    search({range.from, best->borders.front()}, found);
    found.push_back(std::move(*best));
    search({end, range.to}, found);
  }

 private:
  [[nodiscard]] double weight(Stretch part) const {
    return static_cast<double>(weight_before_[part.to] - weight_before_[part.from]);
  }
  [[nodiscard]] double total() const { return static_cast<double>(weight_before_.back()); }
  [[nodiscard]] bool matters(Stretch part) const {
    return weight(part) > kLeastLoopShare * total();
  }
  [[nodiscard]] uint64_t signature(Numbers cuts, size_t piece) const {
    const uint32_t hash = hash_before_[cuts[piece + 1]] - hash_before_[cuts[piece]];
    return uint64_t{cuts[piece + 1] - cuts[piece]} << 32U | hash;
  }

  std::optional<Repetition> best_in(Stretch range) {
    range_ = range;
    best_score_ = {};
    periodic_.clear();
    std::unordered_map<uint32_t, std::vector<uint32_t>> uses;
    for (size_t i = range.from; i < range.to; ++i)
      uses[symbols_[i]].push_back(static_cast<uint32_t>(i));
    for (const auto& [symbol, cuts] : uses) {
      if (try_anchor(cuts) < 2) continue;
      // A symbol that is used several times in a repeat may still start one kind of piece once.
      std::unordered_map<uint64_t, std::vector<uint32_t>> by_piece;
      for (size_t i = 0; i + 1 < cuts.size(); ++i) by_piece[signature(cuts, i)].push_back(cuts[i]);
      for (const auto& [piece, starts] : by_piece) try_anchor(starts);
    }
    return std::exchange(best_, std::nullopt);
  }

  /// Offers each chain of pieces, and returns how many kinds of piece there are.
  size_t try_anchor(Numbers cuts) {
    std::unordered_map<uint64_t, Chain> chains;
    for (size_t piece = 0; piece + 1 < cuts.size(); ++piece) {
      const auto [entry, is_new] = chains.try_emplace(signature(cuts, piece), Chain{piece, piece});
      Chain& chain = entry->second;
      if (is_new || extend(chain, cuts, piece)) continue;
      offer(chain, cuts);
      chain = {piece, piece};
    }
    for (const auto& [usual, chain] : chains) offer(chain, cuts);
    return chains.size();
  }

  /// Takes the chain up to a usual piece, if the pieces in between can pass for repeats.
  static bool extend(Chain& chain, Numbers cuts, size_t piece) {
    constexpr size_t kLongestGap = 8;
    constexpr size_t kFewSymbols = 8;
    if (piece - chain.last - 1 > kLongestGap) return false;
    const size_t period = cuts[piece + 1] - cuts[piece];
    Chain longer = chain;
    for (size_t other = chain.last + 1; other < piece; ++other, ++longer.unusual) {
      const size_t length = cuts[other + 1] - cuts[other];
      if (2 * length < period || length > period + std::max(period, kFewSymbols)) return false;
      const size_t difference = std::max(length, period) - std::min(length, period);
      longer.unexplained += std::min(length, kFewSymbols * (difference + 1));
    }
    longer.last = piece;
    chain = longer;
    return true;
  }

  /// The longest stretch around a piece in which each symbol equals the one a period earlier.
  Stretch periodic_around(size_t start, size_t period) {
    Stretch& known = periodic_[period];
    if (known.from <= start && start + period <= known.to) return known;
    known = {start, start + period};
    while (known.from > range_.from &&
           symbols_[known.from - 1] == symbols_[known.from - 1 + period])
      --known.from;
    while (known.to < range_.to && symbols_[known.to] == symbols_[known.to - period]) ++known.to;
    return known;
  }

  void offer(const Chain& chain, Numbers all_cuts) {
    const Numbers cuts = all_cuts.subspan(chain.first, chain.last - chain.first + 2);
    if (2 * chain.unusual >= cuts.size() - 1) return;
    const size_t period = cuts[1] - cuts[0];
    const Stretch stretch{periodic_around(cuts.front(), period).from,
                          periodic_around(cuts.back() - period, period).to};
    const size_t count =
        cuts.size() - 1 + (cuts.front() - stretch.from + stretch.to - cuts.back()) / period;
    if (!matters(stretch) || count < (2 * weight(stretch) > total() ? 2 : kFewestIterations))
      return;
    // A model's layers repeat too, with the rest of each step as unusual pieces among them.
    constexpr double kIfIrregular = 0.75;
    const Score score{period > 1,
                      static_cast<double>(stretch.to - stretch.from - chain.unexplained) *
                          (chain.unusual > 1 ? kIfIrregular : 1),
                      -static_cast<double>(period), -static_cast<double>(cuts.front())};
    if (score <= best_score_) return;
    best_score_ = score;
    best_ = {borders_of(cuts, stretch), period, signature(cuts, 0)};
  }

  /// Moves the cuts so that whole repeats fill the stretch.
  [[nodiscard]] std::vector<uint32_t> borders_of(Numbers cuts, Stretch stretch) const {
    const size_t period = cuts[1] - cuts[0];
    const size_t head = cuts.front() - stretch.from;
    const size_t tail = stretch.to - cuts.back();
    // A partial repeat is left out at the start, where warm-up is, unless the one at the end is
    // unlike its predecessor: then that is the start of other work.
    const size_t partial = (head + tail) % period;
    const auto unlikeness = [&](size_t from, size_t other) {
      return std::abs(std::log1p(weight({from, from + partial})) -
                      std::log1p(weight({other, other + partial})));
    };
    constexpr double kClearly = 0.25;
    const size_t last = stretch.to - partial;
    const bool ends_early = unlikeness(last, last - period) >
                            unlikeness(stretch.from, stretch.from + period) + kClearly;
    const size_t start = stretch.from + (ends_early ? 0 : partial);
    const size_t end = ends_early ? last : stretch.to;
    const size_t shift = (end + period - cuts.back()) % period;
    std::vector<uint32_t> borders;
    for (size_t at = start; at < cuts.front() + shift; at += period)
      borders.push_back(static_cast<uint32_t>(at));
    for (const size_t cut : cuts) {
      if (start <= cut + shift && cut + shift <= end)
        borders.push_back(static_cast<uint32_t>(cut + shift));
    }
    while (borders.back() < end) borders.push_back(static_cast<uint32_t>(borders.back() + period));
    return borders;
  }

  /// A run of one symbol comes last, so that it takes nothing from a loop that starts with that
  /// symbol. Then count the symbols explained, a short period, and an early anchor.
  using Score = std::tuple<bool, double, double, double>;

  Numbers symbols_;
  std::vector<uint32_t> hash_before_{0};
  std::vector<int64_t> weight_before_{0};

  Stretch range_;
  std::unordered_map<size_t, Stretch> periodic_;  ///< The last stretch found for each period.
  std::optional<Repetition> best_;
  Score best_score_;
};

}  // namespace

std::vector<Repetition> find_repetitions(Numbers symbols, Numbers weights) {
  std::vector<Repetition> found;
  Finder(symbols, weights).search({0, symbols.size()}, found);
  return found;
}

}  // namespace kernelgate
