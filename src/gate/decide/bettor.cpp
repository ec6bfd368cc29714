#include "gate/decide/bettor.h"

#include <algorithm>

#include "gate/decide/shift.h"
#include "stats/betting.h"
#include "stats/descriptive.h"

namespace kernelgate {
namespace {

/// The gap between the best executions of the rounds before `round`.
double best_gap_before(const Pairs& pairs, size_t round) {
  return std::ranges::min(std::span(pairs.now).first(round)) -
         std::ranges::min(std::span(pairs.witness).first(round));
}

}  // namespace

double winnings(std::span<const Pairs> quantities) {
  constexpr double kNarrowestSpread = 0.2;
  if (quantities.empty()) return 1;
  double stake = 1;
  double most = 1;
  for (size_t round = 1; round < quantities[0].now.size(); ++round) {
    const Pairs& worst = *std::ranges::max_element(quantities, {}, [&](const Pairs& pairs) {
      return best_gap_before(pairs, round) / pairs.limit;
    });
    const auto gaps = differences(worst.now, worst.witness);
    const double expected = std::max(best_gap_before(worst, round), worst.limit);
    const double spread = std::clamp(robust_deviation(std::span(gaps).first(round)),
                                     kNarrowestSpread * expected, expected);
    stake *= bet_on_sign(gaps[round], expected, spread);
    most = std::max(most, stake);
  }
  return most;
}

}  // namespace kernelgate
