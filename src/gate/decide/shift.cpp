#include "gate/decide/shift.h"

#include <algorithm>
#include <cmath>

#include "gate/disturbance.h"
#include "stats/cluster.h"
#include "stats/descriptive.h"

namespace kernelgate {
namespace {

/// Day-to-day drift, which no job can measure: a floor, and a share of the noise within a day.
constexpr double kLeastDrift = 0.003;
constexpr double kLeastKernelDrift = 0.01;
constexpr double kDriftPerNoise = 0.75;

/// What is assumed of the noise before any is seen, and how many executions that is worth.
constexpr double kAssumedNoise = 0.005;
constexpr double kAssumedFreedom = 2;

/// Sums of squares from several sources, for one deviation.
class PooledNoise {
 public:
  PooledNoise& add(double deviation, double freedom) {
    squares_ += deviation * deviation * freedom;
    freedom_ += freedom;
    return *this;
  }
  PooledNoise& add(const Cluster& cluster) {
    return add(cluster.deviation, static_cast<double>(cluster.kept - 1));
  }

  [[nodiscard]] double deviation() const {
    return freedom_ > 0 ? std::sqrt(squares_ / freedom_) : 0;
  }
  [[nodiscard]] double freedom() const { return freedom_; }

 private:
  double squares_ = 0;
  double freedom_ = 0;
};

/// A minority that is only loosely alike may just be the lucky end of wide noise.
bool is_credible(bool majority, double deviation, const Quantity& quantity) {
  return majority || deviation <= quantity.limit / 3;
}

/// Interference does not pick one side of pairs in random order. So if the base is quiet while the
/// new side is mostly off its level, that is the new side's own doing.
bool is_lopsided(const Cluster& base, const Cluster& now) {
  constexpr size_t kFewest = 6;
  return base.count >= kFewest && 8 * base.kept >= 7 * base.count && !now.holds_most();
}

double error_of_means(double noise, size_t count, size_t other_count) {
  return noise * std::sqrt(1 / static_cast<double>(count) + 1 / static_cast<double>(other_count));
}

}  // namespace

// Comparing undisturbed levels sees through bursts. Comparing trimmed means, pair by pair, sees
// through noise that never lets up. Whichever is sharper suits this machine.
Shift shift_from_base(const Quantity& quantity, Sampling sampling, bool last) {
  const Cluster base = fastest_cluster(quantity.base, cluster_reach(quantity.limit));
  const Cluster now = fastest_cluster(quantity.now, cluster_reach(quantity.limit));
  const size_t fewest = last ? 2 : 3;

  const PooledNoise noise = PooledNoise().add(base).add(now);
  const double deviation = std::max(noise.deviation(), quantity.stored_noise);
  Shift of_clusters{
      {now.mean - base.mean, error_of_means(deviation, base.kept, now.kept), noise.freedom()},
      base.mean,
      now.lowest - base.lowest,
      base.holds_most() && now.holds_most()};
  if (std::min(base.kept, now.kept) < fewest ||
      !is_credible(of_clusters.solid, deviation, quantity))
    of_clusters.size.freedom = 0;

  const Estimate base_mean = trimmed_mean(quantity.base);
  Shift of_means{sampling == Sampling::Paired
                     ? trimmed_mean(differences(quantity.now, quantity.base))
                     : difference(trimmed_mean(quantity.now), base_mean),
                 base_mean.value, of_clusters.best_gap, true};
  if (std::min(base.count, now.count) < fewest) of_means.size.freedom = 0;

  if (sampling == Sampling::Paired && is_lopsided(base, now)) {
    of_means.best_gap = median(differences(quantity.now, quantity.base));
    return of_means;
  }
  constexpr double kRisk = 0.01;
  return of_means.size.margin(kRisk) < of_clusters.size.margin(kRisk) ? of_means : of_clusters;
}

Shift shift_from_baseline(const Quantity& quantity) {
  const double stored = quantity.base.front();
  const Cluster now = fastest_cluster(
      quantity.now, std::max(cluster_reach(quantity.limit), 3 * quantity.stored_noise));
  const PooledNoise pooled = PooledNoise()
                                 .add(kAssumedNoise * quantity.sensitivity, kAssumedFreedom)
                                 .add(quantity.stored_noise, quantity.stored_executions - 1)
                                 .add(now);
  const double noise = pooled.deviation();
  const double least_drift =
      quantity.overall() ? kLeastDrift : kLeastKernelDrift * quantity.sensitivity;
  Estimate size{now.mean - stored,
                error_of_means(noise, now.kept, static_cast<size_t>(quantity.stored_executions)),
                pooled.freedom()};
  // One good execution among others that are not may be luck.
  if ((now.kept == 1 && now.count > 1) || !is_credible(now.holds_most(), noise, quantity))
    size.freedom = 0;

  // Steady: three quarters of the executions agree, to within the usual noise or a third of the
  // shift.
  const double spread = quantile(quantity.now, 0.75) - now.lowest;
  const double usual = 4 * std::max(quantity.stored_noise, kAssumedNoise);
  // The baseline's day and today each have their own. It includes the error that is already
  // counted.
  const double seen_drift =
      std::sqrt(std::max(2 * std::pow(quantity.daily_noise, 2) - std::pow(size.error, 2), 0.0));
  return {size.widened(std::max({least_drift, kDriftPerNoise * noise, seen_drift})), stored,
          now.lowest - stored, spread <= std::max(usual, std::abs(now.lowest - stored) / 3)};
}

std::vector<double> differences(std::span<const double> a, std::span<const double> b) {
  std::vector<double> result(std::min(a.size(), b.size()));
  for (size_t i = 0; i < result.size(); ++i) result[i] = a[i] - b[i];
  return result;
}

}  // namespace kernelgate
