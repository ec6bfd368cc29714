#include "gate/kernels/pairing.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <unordered_map>
#include <utility>

#include "util/hash.h"
#include "util/text.h"

namespace kernelgate {
namespace {

/// All pairs are weighed while there are at most this many for each kernel.
constexpr size_t kPairsPerKernel = 16;
/// How much less alike two names are for not following the rename that most others follow.
constexpr double kAgainstTheRename = 0.1;
constexpr size_t kNoKernel = std::numeric_limits<size_t>::max();

uint64_t mixed(uint64_t hash, uint64_t more) {
  hash = (hash ^ more) * 0x9E3779B97F4A7C15;
  return (hash ^ hash >> 29U) + 1;
}

/// What a kernel is compared by.
struct Traits {
  std::vector<uint32_t> words;  ///< Indices of the words that not all names start or end with.
  size_t own_words = 0;  ///< How many words were taken from `words`, as the other side lacks them.
  double log_calls = 0;
  double log_ns = 0;
  uint64_t grid = 0;  ///< A hash of the main launch shape's grid, or zero.
  uint64_t signature = 0;
  uint64_t rarest_word = 0;     ///< One more than its index, or zero if no word is on both sides.
  size_t namesake = kNoKernel;  ///< For a kernel of the base: what the common rename makes of it.
  bool paired = false;
};
using TraitsBySide = std::array<std::vector<Traits>, 2>;

/// The whole words that all names start with, and those that all names end with.
std::array<std::string_view, 2> common_ends(const std::array<NamedKernels, 2>& sides) {
  std::string_view start = sides[0][0]->first;
  std::string_view end = start;
  size_t shortest = start.size();
  for (const NamedKernels side : sides) {
    for (const NamedKernel* kernel : side) {
      const std::string_view name = kernel->first;
      while (!name.starts_with(start)) start.remove_suffix(1);
      while (!name.ends_with(end)) end.remove_prefix(1);
      shortest = std::min(shortest, name.size());
    }
  }
  while (!start.empty() && is_word_character(start.back())) start.remove_suffix(1);
  while (!end.empty() && (is_word_character(end.front()) || start.size() + end.size() > shortest))
    end.remove_prefix(1);
  return {start, end};
}

Traits traits_of(const KernelCost& cost) {
  Traits traits{.log_calls = std::log1p(cost.calls), .log_ns = std::log1p(cost.ns)};
  if (cost.shapes.empty()) return traits;
  for (const uint32_t length : cost.shapes[0].grid) traits.grid = mixed(traits.grid, length);
  return traits;
}

/// Where each side has a word.
struct WordUse {
  std::array<uint64_t, 2> places{};  ///< A bit for each place in a name; see `place_bit`.
  size_t kernels = 0;
  const Traits* last = nullptr;

  [[nodiscard]] bool on_both_sides() const { return places[0] != 0 && places[1] != 0; }
};

uint64_t place_bit(size_t place) {
  return uint64_t{1} << place % std::numeric_limits<uint64_t>::digits;
}

struct Vocabulary {
  std::unordered_map<uint64_t, uint32_t> indices;  ///< By the word's hash.
  std::vector<WordUse> uses;

  void add(std::string_view text, size_t side, Traits& kernel) {
    const auto spelled = words(text);
    kernel.words.reserve(spelled.size());
    for (const auto word : spelled) {
      const auto [known, is_new] = indices.try_emplace(quick_hash(word), uses.size());
      WordUse& use = is_new ? uses.emplace_back() : uses[known->second];
      use.places[side] |= place_bit(kernel.words.size());
      if (std::exchange(use.last, &kernel) != &kernel) ++use.kernels;
      kernel.words.push_back(known->second);
    }
  }
};

/// Signs each kernel with the words that both sides have, or have in that place. When `float`
/// becomes `half` in every name, each kernel keeps its signature.
void sign_by_shared_words(TraitsBySide& sides, std::span<const WordUse> uses, bool by_place) {
  for (auto& side : sides) {
    for (Traits& kernel : side) {
      kernel.signature = 0;
      size_t fewest = kNoKernel;
      for (size_t place = 0; const uint32_t word : kernel.words) {
        const WordUse& use = uses[word];
        const bool in_place = (use.places[0] & use.places[1] & place_bit(place++)) != 0;
        if (!use.on_both_sides()) continue;
        if (in_place || !by_place) kernel.signature = mixed(kernel.signature, word + 1);
        if (use.kernels < fewest) kernel.rarest_word = word + 1;
        fewest = std::min(fewest, use.kernels);
      }
    }
  }
}

/// Leaves in `words`, sorted, those that two kernels may or may not share. Returns the number of
/// words that all kernels have.
size_t keep_telling_words(TraitsBySide& sides, std::span<const WordUse> uses) {
  const size_t all = sides[0].size() + sides[1].size();
  for (auto& side : sides) {
    for (Traits& kernel : side) {
      std::erase_if(kernel.words, [&](uint32_t word) {
        kernel.own_words += uses[word].on_both_sides() ? 0 : 1;
        return !uses[word].on_both_sides() || uses[word].kernels == all;
      });
      std::ranges::sort(kernel.words);
      kernel.words.erase(std::unique(kernel.words.begin(), kernel.words.end()), kernel.words.end());
    }
  }
  return static_cast<size_t>(std::ranges::count(uses, all, &WordUse::kernels));
}

/// The pairs that share a value of the trait with each other and with no third kernel.
std::vector<KernelPair> alone_in(const TraitsBySide& sides, uint64_t Traits::*trait) {
  std::vector<std::array<uint64_t, 3>> all;
  for (const size_t side : {0, 1}) {
    for (size_t i = 0; i < sides[side].size(); ++i) all.push_back({sides[side][i].*trait, side, i});
  }
  std::ranges::sort(all);
  std::vector<KernelPair> pairs;
  for (auto run = all.begin(); run != all.end();) {
    const auto end =
        std::find_if(run, all.end(), [&](const auto& other) { return other[0] != (*run)[0]; });
    if (end - run == 2 && run[0][0] != 0 && run[0][1] != run[1][1])
      pairs.push_back({run[0][2], run[1][2]});
    run = end;
  }
  return pairs;
}

/// The pairs that one rename accounts for, if it accounts for most kernels. A few are chance.
std::vector<KernelPair> namesakes(TraitsBySide& sides, std::span<const WordUse> uses) {
  const size_t most = std::min(sides[0].size(), sides[1].size());
  sign_by_shared_words(sides, uses, false);
  auto found = alone_in(sides, &Traits::signature);
  if (found.size() >= most - most / 100) return found;
  sign_by_shared_words(sides, uses, true);
  for (const auto trait : {&Traits::signature, &Traits::rarest_word}) {
    if (auto more = alone_in(sides, trait); more.size() > found.size()) found = std::move(more);
  }
  if (2 * found.size() <= most) found.clear();
  return found;
}

/// A kernel's place in an order in which kernels that are alike lie close together.
struct Placed {
  std::tuple<uint64_t, double, double> key;
  size_t kernel = 0;

  auto operator<=>(const Placed&) const = default;
};
using Order = std::array<std::vector<Placed>, 2>;

/// Adds the kernels of `others` on either side of each of `own`. Kernels with equal keys get
/// different neighbours, so that they do not all want the same partner.
void for_neighbours(const std::vector<Placed>& own, const std::vector<Placed>& others, auto add) {
  size_t above = 0;
  size_t equals = 0;
  for (size_t i = 0; i < own.size(); ++i) {
    equals = i > 0 && own[i].key == own[i - 1].key ? equals + 1 : 0;
    while (above < others.size() && others[above].key < own[i].key) ++above;
    if (above > 0) add(own[i].kernel, others[above - 1 - std::min(equals, above - 1)].kernel);
    if (above < others.size())
      add(own[i].kernel, others[std::min(above + equals, others.size() - 1)].kernel);
  }
}

/// Takes the closest pair again and again. Among many kernels, it weighs only neighbours.
class Pairer {
 public:
  Pairer(NamedKernels base, NamedKernels now, double name_weight) : name_weight_(name_weight) {
    const std::array sides{base, now};
    const auto [start, end] = common_ends(sides);
    common_words_ = words(start).size() + words(end).size();
    Vocabulary vocabulary;
    for (const size_t side : {0, 1}) {
      traits_[side].reserve(sides[side].size());
      for (const NamedKernel* kernel : sides[side]) {
        const std::string_view name = kernel->first;
        vocabulary.add(name.substr(start.size(), name.size() - start.size() - end.size()), side,
                       traits_[side].emplace_back(traits_of(kernel->second)));
      }
    }
    for (const auto [from, to] : namesakes(traits_, vocabulary.uses))
      traits_[0][from].namesake = to;
    common_words_ += keep_telling_words(traits_, vocabulary.uses);
  }

  std::vector<KernelPair> pairs() {
    // No other pair can be closer than these.
    for (size_t i = 0; i < traits_[0].size(); ++i) {
      const KernelPair pair{i, traits_[0][i].namesake};
      if (pair.now != kNoKernel && distance(pair) < name_weight_ * kAgainstTheRename) take(pair);
    }
    std::array left{kernels(0, false), kernels(1, false)};
    std::vector<Order> orders = are_few(left) ? std::vector<Order>{} : orders_of(left);
    while (!are_few(left)) {
      // The worse half of the pairs may owe their place to a better partner that was no neighbour.
      take_closest(neighbours(orders), std::min(left[0].size(), left[1].size()) / 2);
      left = {kernels(0, false), kernels(1, false)};
    }
    take_closest(all_pairs(left), left[0].size());
    std::ranges::sort(pairs_, {}, &KernelPair::base);
    return pairs_;
  }

  /// Follows `pairs`, and gives each kernel that is left over with the closest of the other side.
  [[nodiscard]] std::vector<KernelPair> leftovers() const {
    const size_t larger = traits_[0].size() > traits_[1].size() ? 0 : 1;
    const std::array sides{kernels(0, larger != 0), kernels(1, larger != 1)};
    std::vector<std::pair<double, KernelPair>> best(traits_[larger].size(), {HUGE_VAL, {}});
    const auto offer = [&](size_t own, size_t other) {
      const KernelPair pair = larger == 0 ? KernelPair{own, other} : KernelPair{other, own};
      if (const double apart = distance(pair); !(apart >= best[own].first))
        best[own] = {apart, pair};
    };
    if (are_few(sides)) {
      for (const size_t own : sides[larger]) {
        for (const size_t other : sides[1 - larger]) offer(own, other);
      }
    } else {
      for (const Order& order : orders_of(sides))
        for_neighbours(order[larger], order[1 - larger], offer);
    }
    std::vector<KernelPair> joined;
    for (const size_t own : sides[larger]) joined.push_back(best[own].second);
    return joined;
  }

 private:
  using Indices = std::array<std::vector<size_t>, 2>;
  using Candidates = std::vector<std::tuple<double, size_t, size_t>>;

  /// Calls and launch shape weigh more than time, which is what changes.
  [[nodiscard]] double distance(KernelPair pair) const {
    const Traits& a = traits_[0][pair.base];
    const Traits& b = traits_[1][pair.now];
    const bool other_grid = a.grid != 0 && b.grid != 0 && a.grid != b.grid;
    const double work = 4 * std::abs(a.log_calls - b.log_calls) + (other_grid ? 1 : 0) +
                        std::abs(a.log_ns - b.log_ns) / 2;
    if (a.namesake == pair.now) return work;
    return work + name_weight_ * (kAgainstTheRename + unshared_words(a, b));
  }

  /// The share of two names' words that only one of them has.
  [[nodiscard]] double unshared_words(const Traits& a, const Traits& b) const {
    size_t shared = 0;
    auto other = b.words.begin();
    for (const uint32_t word : a.words) {
      while (other != b.words.end() && *other < word) ++other;
      if (other != b.words.end() && *other == word) ++shared;
    }
    const size_t either = a.words.size() + a.own_words + b.words.size() + b.own_words - shared;
    return static_cast<double>(either - shared) /
           static_cast<double>(std::max<size_t>(either + common_words_, 1));
  }

  [[nodiscard]] std::vector<size_t> kernels(size_t side, bool paired) const {
    std::vector<size_t> found;
    for (size_t i = 0; i < traits_[side].size(); ++i) {
      if (traits_[side][i].paired == paired) found.push_back(i);
    }
    return found;
  }

  static bool are_few(const Indices& sides) {
    return sides[0].size() * sides[1].size() <=
           kPairsPerKernel * (sides[0].size() + sides[1].size());
  }

  /// Orders by calls and time: of all kernels, within each grid, and within each rarest word.
  [[nodiscard]] std::vector<Order> orders_of(const Indices& sides) const {
    std::vector<Order> orders;
    for (const auto trait :
         std::array<uint64_t Traits::*, 3>{nullptr, &Traits::grid, &Traits::rarest_word}) {
      Order order;
      bool differs = trait == nullptr;
      for (const size_t side : {0, 1}) {
        for (const size_t i : sides[side]) {
          const Traits& kernel = traits_[side][i];
          const uint64_t value = trait == nullptr ? 0 : kernel.*trait;
          // Averaging leaves equal counts unequal in their last digits.
          order[side].push_back({{value, std::round(kernel.log_calls * 1e3), kernel.log_ns}, i});
          differs = differs || value != traits_[0][sides[0][0]].*trait;
        }
      }
      if (!differs) continue;
      for (auto& side : order) std::ranges::sort(side, std::less());
      orders.push_back(std::move(order));
    }
    return orders;
  }

  [[nodiscard]] Candidates all_pairs(const Indices& sides) const {
    Candidates found;
    for (const size_t base : sides[0]) {
      for (const size_t now : sides[1]) found.emplace_back(distance({base, now}), base, now);
    }
    return found;
  }

  Candidates neighbours(std::vector<Order>& orders) const {
    Candidates found;
    const auto add = [&](size_t base, size_t now) {
      found.emplace_back(distance({base, now}), base, now);
    };
    for (Order& order : orders) {
      for (const size_t side : {0, 1})
        std::erase_if(order[side],
                      [&](const Placed& at) { return traits_[side][at.kernel].paired; });
      for_neighbours(order[0], order[1], add);
    }
    // Pairs of equal rank have no kernel in common, so that each round pairs half of the kernels.
    const auto& [base, now] = orders.front();
    for (size_t rank = 1; rank <= base.size(); ++rank) {
      const size_t kernel = base[base.size() - rank].kernel;
      if (rank <= now.size()) add(kernel, now[now.size() - rank].kernel);
      if (traits_[0][kernel].namesake != kNoKernel) add(kernel, traits_[0][kernel].namesake);
    }
    return found;
  }

  /// Takes `enough` pairs, and any more that are as close as the last.
  void take_closest(Candidates candidates, size_t enough) {
    std::ranges::sort(candidates, std::less());
    enough += pairs_.size();
    double last = 0;
    for (const auto& [apart, base, now] : candidates) {
      if (pairs_.size() >= enough && apart > last) return;
      if (!traits_[0][base].paired && !traits_[1][now].paired) take({base, now});
      last = apart;
    }
  }

  void take(KernelPair pair) {
    traits_[0][pair.base].paired = traits_[1][pair.now].paired = true;
    pairs_.push_back(pair);
  }

  double name_weight_;
  size_t common_words_ = 0;
  TraitsBySide traits_;
  std::vector<KernelPair> pairs_;
};

}  // namespace

std::vector<KernelPair> closest_pairs(NamedKernels base, NamedKernels now, double name_weight) {
  if (base.empty() || now.empty()) return {};
  if (base.size() == 1 && now.size() == 1) return {{0, 0}};
  return Pairer(base, now, name_weight).pairs();
}

std::vector<KernelPair> closest_cover(NamedKernels base, NamedKernels now, double name_weight) {
  if (base.size() == now.size()) return closest_pairs(base, now, name_weight);
  Pairer pairer(base, now, name_weight);
  auto pairs = pairer.pairs();
  std::ranges::copy(pairer.leftovers(), std::back_inserter(pairs));
  return pairs;
}

}  // namespace kernelgate
