#include "gate/decide/shift_model.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

#include "gate/decide/constants.h"
#include "gate/disturbance.h"
#include "stats/descriptive.h"

namespace kernelgate {
namespace {

using namespace decision;

/// The density of a distance from a level: the usual noise, or slowed, or lucky.
struct Density {
  double noise;
  double slowed = kSlowedChance;
  double lucky = kLuckyChance;

  /// Student's t with seven degrees of freedom.
  [[nodiscard]] double usual(double distance) const {
    constexpr double kPeak = 0.385;
    const double t = 1 + distance * distance / (7 * noise * noise);
    return (1 - slowed - lucky) * kPeak / (noise * (t * t) * (t * t));
  }
  [[nodiscard]] double unusual(double distance) const {
    const double size = distance > 0 ? kSlowedSize : kLuckySize;
    const double far = size + std::abs(distance);
    return (distance > 0 ? slowed : lucky) * size / (far * far);
  }
  [[nodiscard]] double operator()(double distance) const {
    return usual(distance) + unusual(distance);
  }
};

/// Multiplies a row by the density of `first`, `first + step` and so on. The row is then scaled to
/// a peak of 1, so that long series do not overflow, and the logarithm of that peak is returned.
double multiply(std::vector<double>& row, const Density& density, double first, double step) {
  for (size_t i = 0; i < row.size(); ++i) row[i] *= density(first + static_cast<double>(i) * step);
  const double peak = std::ranges::max(row);
  for (double& value : row) value /= peak;
  return std::log(peak);
}

/// The costs that the usual noise explains. The others were disturbed.
std::vector<double> usual_among(std::span<const double> costs, double level, double noise) {
  const Density density{noise};
  std::vector<double> usual;
  std::ranges::copy_if(costs, std::back_inserter(usual), [&](double cost) {
    return density.usual(cost - level) > density.unusual(cost - level);
  });
  return usual;
}

/// The median, if most costs lie near it. Otherwise it only shows how busy the machine was.
double agreed_level(std::span<const double> costs) {
  const double middle = median(costs);
  const auto near = std::ranges::count_if(
      costs, [&](double cost) { return std::abs(cost - middle) < kFurthestLevel / 2; });
  return 2 * near > std::ssize(costs) ? middle : -std::numeric_limits<double>::infinity();
}

}  // namespace

double usual_drift(const Quantity& quantity, double noise) {
  const double stored = std::max(quantity.stored_executions, 1);
  const double least = std::max(kLeastNoise * quantity.limit,
                                quantity.overall() ? 0 : kLeastPartDrift * quantity.sensitivity);
  // The baseline's day and today each have their own drift.
  return std::max(std::hypot(noise * std::sqrt(0.5 + 1 / stored), least),
                  std::numbers::sqrt2 * quantity.daily_noise);
}

ShiftModel::ShiftModel(const Quantity& quantity, const Expectation& expectation)
    : quantity_(quantity), expectation_(expectation), stored_noise_(quantity.stored_noise) {
  expectation_.machine.shift *= quantity.sensitivity;
  expectation_.machine.scatter *= quantity.sensitivity;
  for (const double cost : quantity.base_executions()) base_.push_back(cost + expectation.accepted);
  if (quantity.stored) expected_ = *quantity.stored + expectation_.machine.shift;
  if (std::cmp_less(quantity.stored_executions, kFewestForCluster))
    stored_noise_ = std::max(stored_noise_, kAssumedNoise * quantity.sensitivity);
  if (is_plainly_unchanged()) return;
  lay_out_grid();
  add_layers();
}

double ShiftModel::drift(double noise) const {
  return std::hypot(usual_drift(quantity_, noise), expectation_.machine.scatter);
}

// Most kernels are too small to matter, and would each cost a grid.
bool ShiftModel::is_plainly_unchanged() const {
  const double reach = quantity_.limit / 8;
  const auto is_near = [&](double cost) { return std::abs(cost - quantity_.now[0]) <= reach; };
  return std::ranges::all_of(quantity_.now, is_near) && std::ranges::all_of(base_, is_near) &&
         (!expected_ || (is_near(*expected_) && stored_noise_ <= reach &&
                         std::hypot(quantity_.daily_noise, expectation_.machine.scatter) <= reach));
}

void ShiftModel::lay_out_grid() {
  constexpr double kStepsPerTolerance = 8;
  constexpr double kMostCells = 160;
  double high = low_ = expected_.value_or(quantity_.now[0]);
  double noise = stored_noise_;
  for (const auto& costs : {std::span<const double>(base_), std::span(quantity_.now)}) {
    if (costs.empty()) continue;
    const auto [least, most] = std::ranges::minmax(costs);
    const double top = std::min(most, std::max(least + kFurthestLevel, agreed_level(costs)));
    low_ = std::min(low_, least);
    high = std::max(high, top);
    if (!expected_) noise = std::max(noise, (top - least) / 4);
  }
  const double margin =
      2 * quantity_.limit + 3 * noise + expectation_.machine.scatter + 3 * quantity_.daily_noise;
  low_ -= margin;
  high += margin;
  step_ = std::max(quantity_.limit / kStepsPerTolerance, (high - low_) / kMostCells);
  cells_ = static_cast<size_t>((high - low_) / step_) + 1;
}

void ShiftModel::add_layers() {
  constexpr double kLeastSteps = 0.7;  // A narrower density would fall between the cells.
  const auto spreads = expected_ ? std::span<const Spread>(kKnownSpreads) : kUnknownSpreads;
  for (const auto [factor, weight] : spreads) {
    const double noise = std::max({factor * (expected_ ? stored_noise_ : quantity_.limit),
                                   kLeastNoise * quantity_.limit, kLeastSteps * step_});
    Layer layer{noise, std::log(weight), std::vector(cells_, 1.0), std::vector(cells_, 1.0)};
    if (expected_) {
      const Density drifted = expectation_.may_be_stale ? Density{drift(noise), kStaleChance}
                                                        : Density{drift(noise), 0, 0};
      layer.weight += multiply(layer.base, drifted, low_ - *expected_, step_);
    }
    for (const double cost : base_)
      layer.weight += multiply(layer.base, {noise}, cost - low_, -step_);
    for (const double cost : quantity_.now)
      layer.weight += multiply(layer.now, {noise}, cost - low_, -step_);
    layers_.push_back(std::move(layer));
  }
  const double largest = std::ranges::max_element(layers_, {}, &Layer::weight)->weight;
  for (Layer& layer : layers_) layer.weight = std::exp(layer.weight - largest);
}

double ShiftModel::prior_of(int steps) const {
  const double far = quantity_.limit + std::abs(steps * step_);
  return (steps == 0 ? 1 - kChangedChance : 0) +
         kChangedChance * step_ * quantity_.limit / 2 / (far * far);
}

Shift ShiftModel::shift() const {
  const double limit = quantity_.limit;
  if (layers_.empty()) {
    Shift plain = measured(quantity_.now[0], quantity_.now[0], limit / 8);
    plain.likeliest = plain.size.value;
    plain.bound = plain.size.value + limit / 2;
    return plain;
  }
  const int last = static_cast<int>(cells_) - 1;
  std::vector<double> curve(2 * cells_ - 1);
  for (const Layer& layer : layers_) {
    for (size_t b = 0; b < cells_; ++b) {
      const double base = layer.weight * layer.base[b];
      double* const shifts = &curve[cells_ - 1 - b];
      for (size_t n = 0; n < cells_; ++n) shifts[n] += base * layer.now[n];
    }
  }
  const auto level_of = [&](const std::vector<double>& row) {
    return low_ + step_ * static_cast<double>(std::ranges::max_element(row) - row.begin());
  };
  const Layer& likeliest = *std::ranges::max_element(layers_, {}, &Layer::weight);
  Shift shift = measured(level_of(likeliest.base), level_of(likeliest.now), likeliest.noise);

  double peak = 0;
  double all = 0;
  double beyond = 0;
  for (int steps = -last; steps <= last; ++steps) {
    const double size = steps * step_;
    const double likelihood = curve[static_cast<size_t>(steps) + cells_ - 1];
    const double cautious = likelihood * (size < -limit ? kGainWeight : 1);
    if (cautious > peak) std::tie(peak, shift.likeliest) = std::pair(cautious, size);
    if (cautious > kRuledOut * peak) shift.bound = size + step_ / 2;
    all += likelihood * prior_of(steps);
    beyond += likelihood * prior_of(steps) * std::clamp((size - limit) / step_ + 0.5, 0.0, 1.0);
  }
  shift.chance = beyond / all;
  // Within one step of the grid, the measured size is the more exact.
  if (std::abs(shift.likeliest - shift.size.value) <= step_) shift.likeliest = shift.size.value;
  return shift;
}

Shift ShiftModel::measured(double base_level, double new_level, double noise) const {
  const auto base = usual_among(base_, base_level, noise);
  auto now = usual_among(quantity_.now, new_level, noise);
  const auto new_range = now.empty() ? std::nullopt : std::optional(std::ranges::minmax(now));
  if (now.empty()) now = {new_level};
  const auto count = [](const std::vector<double>& costs) {
    return static_cast<double>(costs.size());
  };
  double squares = 0;
  double freedom = 0;
  const auto pool = [&](double deviation, double degrees) {
    squares += deviation * deviation * std::max(degrees, 0.0);
    freedom += std::max(degrees, 0.0);
  };
  pool(deviation(now), count(now) - 1);
  if (!base.empty()) pool(deviation(base), count(base) - 1);
  if (expected_) pool(stored_noise_, std::max(quantity_.stored_executions - 1, 2));
  Shift shift{.noise = freedom > 0 ? std::sqrt(squares / freedom) : noise, .new_range = new_range};

  double base_error = 0;
  if (!base.empty()) {
    shift.base_cost = mean(base);
    shift.base_range = {std::ranges::min(base) - expectation_.accepted,
                        std::ranges::max(base) - expectation_.accepted};
    base_error = shift.noise / std::sqrt(count(base));
  } else {
    shift.base_cost = quantity_.stored.value_or(base_level);
    shift.machine = expected_.value_or(base_level) - shift.base_cost;
    base_error = drift(shift.noise);
  }
  shift.size = {mean(now) - shift.base_cost - shift.machine,
                std::hypot(shift.noise / std::sqrt(count(now)), base_error), freedom};
  // One good execution among others that are not may be luck.
  if (now.size() == 1 && quantity_.now.size() > 2) shift.size.freedom = 0;
  return shift;
}

double ShiftModel::edge(double cost) const {
  const size_t least = static_cast<size_t>(quantity_.limit / std::max(step_, 1e-12)) + 1;
  std::vector<double> priors(cells_);
  for (size_t steps = 0; steps < cells_; ++steps) priors[steps] = prior_of(static_cast<int>(steps));
  double as_base = 0;
  double as_new = 0;
  for (const Layer& layer : layers_) {
    std::vector<double> fits(cells_);
    for (size_t i = 0; i < cells_; ++i)
      fits[i] = Density{layer.noise}(cost - low_ - static_cast<double>(i) * step_);
    for (size_t b = 0; b < cells_; ++b) {
      for (size_t n = b + least; n < cells_; ++n) {
        const double both = layer.weight * layer.base[b] * layer.now[n] * priors[n - b];
        as_base += both * fits[b];
        as_new += both * fits[n];
      }
    }
  }
  return as_base + as_new > 0 ? (as_new - as_base) / (as_new + as_base) : 0;
}

}  // namespace kernelgate
