#include "stats/steps.h"

#include <algorithm>
#include <cmath>

#include "stats/descriptive.h"
#include "stats/ranks.h"

namespace kernelgate {
namespace {

using Values = std::span<const double>;

/// A value more than this many deviations from a level adds no further loss, so that a spike weighs
/// little.
constexpr double kLossCap = 3;
constexpr size_t kShortestLevel = 3;
/// An excursion that returns within fewer values is a spike.
constexpr size_t kShortestExcursion = 5;
constexpr size_t kTestedEachSide = 100;
constexpr size_t kCloseEachSide = 8;
constexpr size_t kLevelPoints = 20;
/// The chance of a false step in a series, before the other conditions lower it.
constexpr double kStepRisk = 0.015;

/// The noise around each value. Noise often changes with the level.
std::vector<double> local_noise(Values values) {
  constexpr size_t kBlock = 10;
  constexpr size_t kReach = 25;
  const double overall = point_noise(values);
  std::vector<double> noise;
  for (size_t start = 0; start < values.size(); start += kBlock) {
    const size_t from = start - std::min(start, kReach);
    const size_t to = std::min(start + kBlock + kReach, values.size());
    const double here = std::max(point_noise(values.subspan(from, to - from)), overall / 2);
    noise.resize(std::min(start + kBlock, values.size()), here);
  }
  return noise;
}

/// Levels to choose from: values of the series, no closer together than the noise can tell.
std::vector<double> candidate_levels(Values values, double spacing) {
  constexpr size_t kMostLevels = 512;
  std::vector sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  while (true) {
    std::vector levels{sorted.front()};
    for (const double value : sorted) {
      if (value - levels.back() >= spacing) levels.push_back(value);
    }
    if (levels.size() <= kMostLevels) return levels;
    spacing *= 2;
  }
}

double capped_loss(double distance, double noise) {
  return std::min(distance * distance / (noise * noise), kLossCap * kLossCap);
}

/// The borders of the levels that fit best, given a penalty for each step (Viterbi). Both ends of
/// the series are included.
std::vector<size_t> best_borders(Values values, Values noise) {
  const double penalty = 2 * std::log(values.size()) + 2;
  const auto levels = candidate_levels(values, std::ranges::min(noise) / 4);
  std::vector<double> cost(levels.size());
  std::vector<size_t> since(levels.size());
  // Entry i is the last border of the best fit to the first i values.
  std::vector<size_t> last_border{0};
  double best = 0;
  for (size_t i = 0; i < values.size(); ++i) {
    for (size_t k = 0; k < levels.size(); ++k) {
      if (best + penalty < cost[k]) {
        cost[k] = best + penalty;
        since[k] = i;
      }
      cost[k] += capped_loss(values[i] - levels[k], noise[i]);
    }
    const auto cheapest = std::ranges::min_element(cost);
    best = *cheapest;
    last_border.push_back(since[static_cast<size_t>(cheapest - cost.begin())]);
  }
  std::vector borders{values.size()};
  while (borders.back() > 0) borders.push_back(last_border[borders.back()]);
  std::ranges::reverse(borders);
  return borders;
}

/// Two neighbouring stretches, each taken for a level.
struct Contrast {
  Values both;
  size_t shorter;
  std::vector<double> residuals;
  double spread;
  double size;  ///< The distance between the levels, in spreads.

  Contrast(Values left, Values right, double noise)
      : both(left.data(), left.size() + right.size()),
        shorter(std::min(left.size(), right.size())) {
    for (const Values side : {left, right}) {
      const double level = median(side);
      for (const double value : side) residuals.push_back(value - level);
    }
    spread = std::max(robust_deviation(residuals), noise);
    size = std::abs(median(right) - median(left)) / spread;
  }

  [[nodiscard]] double by_size() const { return size / (3 + 15 / static_cast<double>(shorter)); }
  /// Caps the evidence if a constant slope fits both sides at least as well as two levels do.
  [[nodiscard]] double unless_slope(double evidence) const {
    const size_t half = both.size() / 2;
    const double slope = (median(both.last(half)) - median(both.first(half))) /
                         static_cast<double>(both.size() - half);
    std::vector<double> rest;
    for (const double value : both)
      rest.push_back(value - slope * static_cast<double>(rest.size()));
    const double centre = median(rest);
    double advantage = 0;
    for (size_t i = 0; i < both.size(); ++i)
      advantage += capped_loss(residuals[i], spread) - capped_loss(rest[i] - centre, spread);
    return advantage >= 0 ? std::min(evidence, 0.5) : evidence;
  }
};

/// A high estimate of how often a value spikes to a level while its neighbours are not at that
/// level.
double share_of_spikes(Values values, const auto& is_there) {
  double spikes = 0;
  double elsewhere = 1;
  for (size_t i = 0; i + kShortestExcursion <= values.size(); ++i) {
    const Values around = values.subspan(i, kShortestExcursion);
    if (2 * std::ranges::count_if(around, is_there) > std::ssize(around)) continue;
    ++elsewhere;
    spikes += is_there(around[around.size() / 2]) ? 1 : 0;
  }
  return std::min((spikes + 2 * std::sqrt(spikes)) / elsewhere, 0.5);
}

class Segmentation {
 public:
  explicit Segmentation(Values values)
      : values_(values), noise_(local_noise(values)), borders_(best_borders(values, noise_)) {}

  std::vector<Step> steps() {
    drop_spikes();
    drop_weak_borders();
    std::vector<Step> found;
    for (size_t i = 1; i + 1 < borders_.size(); ++i) found.push_back(step_at(i));
    std::erase_if(found, [](const Step& step) { return step.before == step.after; });
    return found;
  }

 private:
  [[nodiscard]] Values before(size_t border, size_t most) const {
    return values_.first(borders_[border])
        .last(std::min(most, borders_[border] - borders_[border - 1]));
  }
  [[nodiscard]] Values after(size_t border, size_t most) const {
    return values_.subspan(borders_[border],
                           std::min(most, borders_[border + 1] - borders_[border]));
  }
  void erase(size_t border) { borders_.erase(borders_.begin() + static_cast<ptrdiff_t>(border)); }

  /// Joins each stretch that is too short for a level to the neighbour with the nearer level.
  void drop_spikes() {
    for (size_t i = 1; i + 2 < borders_.size();) {
      const Values stretch = after(i, kShortestExcursion);
      const double level = median(stretch);
      const double rise = level - median(before(i, kLevelPoints));
      const double next = median(after(i + 1, kLevelPoints)) - level;
      if (stretch.size() >= (rise * next < 0 ? kShortestExcursion : kShortestLevel)) {
        ++i;
      } else {
        erase(std::abs(rise) < std::abs(next) ? i : i + 1);
      }
    }
  }

  /// The log chance that the shorter side of a border is only a run of spikes, as on a runner where
  /// some nights are always disturbed.
  [[nodiscard]] double log_chance_of_spikes(size_t border) const {
    Values few = before(border, kTestedEachSide);
    Values many = after(border, kTestedEachSide);
    if (few.size() > many.size()) std::swap(few, many);
    const size_t from = borders_[border] - std::min(borders_[border], kTestedEachSide);
    const Values near = values_.subspan(from, std::min(2 * kTestedEachSide, values_.size() - from));
    const double level = median(few);
    const double reach = std::abs(level - median(many)) / 2;
    const auto is_there = [&](double value) { return std::abs(value - level) < reach; };
    // Chernoff's bound for seeing at least as many.
    const auto tries = static_cast<double>(few.size());
    const double seen = static_cast<double>(std::ranges::count_if(few, is_there)) / tries;
    const double share = share_of_spikes(near, is_there);
    const auto part = [](double is, double due) { return is > 0 ? is * std::log(due / is) : 0; };
    return seen <= share ? 0 : tries * (part(seen, share) + part(1 - seen, 1 - share));
  }

  /// The evidence for a border, which is at least 1 for a real step. A drift hides a step in a wide
  /// window but not in a close window, so both windows are tried.
  [[nodiscard]] double strength(size_t border) const {
    const Values left = before(border, kTestedEachSide);
    const Values right = after(border, kTestedEachSide);
    if (std::min(left.size(), right.size()) < kShortestLevel) return 0;
    const double needed = std::log(static_cast<double>(values_.size()) / kStepRisk);
    const Contrast wide(left, right, noise_[borders_[border]]);
    const Contrast close(before(border, kCloseEachSide), after(border, kCloseEachSide),
                         noise_[borders_[border]]);

    // Ranks need no particular kind of noise, but the ranks of a few values cannot prove much.
    const double autocorrelation =
        std::max(rank_autocorrelation(wide.residuals) - 1 / std::sqrt(wide.residuals.size()), 0.0);
    const double by_ranks = -log_chance_of_separation(left, right) * (1 - autocorrelation) /
                            (1 + autocorrelation) / needed;
    const double by_rarity = -log_chance_of_spikes(border) / needed;
    return std::max(wide.unless_slope(std::min(
                        std::max(by_ranks, std::min(wide.by_size(), by_rarity)), wide.size)),
                    close.unless_slope(std::min(close.by_size(), by_rarity)));
  }

  void drop_weak_borders() {
    std::vector<double> strengths(borders_.size(), 1);
    const auto weigh = [&](size_t i) {
      if (i > 0 && i + 1 < borders_.size()) strengths[i] = strength(i);
    };
    for (size_t i = 0; i < borders_.size(); ++i) weigh(i);
    while (true) {
      const auto weakest = std::ranges::min_element(strengths);
      if (*weakest >= 1) return;
      const auto i = static_cast<size_t>(weakest - strengths.begin());
      strengths.erase(weakest);
      erase(i);
      for (const size_t neighbour : {i - 1, i}) {
        if (neighbour > 0 && neighbour + 1 < borders_.size())
          borders_[neighbour] = step_at(neighbour).at;
      }
      for (size_t near = i - std::min<size_t>(i, 2); near <= i + 1; ++near) weigh(near);
    }
  }

  /// Places the border where it fits best, now that the levels are known.
  [[nodiscard]] Step step_at(size_t border) const {
    constexpr double kPlausibleLoss = 6;
    constexpr double kTieBreak = 0.01;
    const Values left = before(border, kLevelPoints);
    const Values right = after(border, kLevelPoints);
    const size_t at = borders_[border];
    Step step{.at = at, .before = median(left), .after = median(right)};
    const size_t first = at - (left.size() - 1) / 2;
    // Beside a cliff, a value need only be near a level to belong to it.
    const double scale = std::max(noise_[at], std::abs(step.after - step.before) / (2 * kLossCap));
    std::vector loss{0.0};
    for (size_t i = first; i < at + (right.size() - 1) / 2; ++i) {
      // A value far from both levels goes with the nearer level.
      const double leaning = std::abs(values_[i] - step.before) < std::abs(values_[i] - step.after)
                                 ? -kTieBreak
                                 : kTieBreak;
      loss.push_back(loss.back() + capped_loss(values_[i] - step.before, scale) -
                     capped_loss(values_[i] - step.after, scale) + leaning);
    }
    for (size_t i = 0; i < loss.size(); ++i) {
      if (loss[i] < loss[step.at - first]) step.at = first + i;
    }
    step.earliest = step.latest = step.at;
    for (size_t i = 0; i < loss.size(); ++i) {
      if (loss[i] > loss[step.at - first] + kPlausibleLoss) continue;
      step.earliest = std::min(step.earliest, first + i);
      step.latest = std::max(step.latest, first + i);
    }
    return step;
  }

  Values values_;
  std::vector<double> noise_;
  std::vector<size_t> borders_;
};

}  // namespace

double point_noise(std::span<const double> values) {
  constexpr double kResolution = 1e-9;
  // Two quantiles of the size of a difference of two normal values, in their deviations.
  constexpr double kMedianJump = 0.954;
  constexpr double kLargeJump = 2.03;
  if (values.size() < 2) return 0;
  std::vector<double> jumps;
  for (size_t i = 1; i < values.size(); ++i) jumps.push_back(std::abs(values[i] - values[i - 1]));
  // Values that are rounded to a few digits mostly repeat exactly.
  const double usual = median(jumps) / kMedianJump;
  return std::max(usual > 0 ? usual : quantile(jumps, 0.85) / kLargeJump, kResolution);
}

std::vector<Step> find_steps(std::span<const double> values) {
  return values.size() < kFewestForSteps ? std::vector<Step>{} : Segmentation(values).steps();
}

}  // namespace kernelgate
