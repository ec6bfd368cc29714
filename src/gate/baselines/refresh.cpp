#include "gate/baselines/refresh.h"

#include <algorithm>
#include <cmath>

#include "gate/disturbance.h"
#include "gate/kernels/kernel_time.h"
#include "gate/kernels/name_similarity.h"
#include "gate/verdict/comparable.h"

namespace kernelgate {
namespace {

/// Two days differ by about the noise between executions, and rarely by twice that.
constexpr double kNoises = 2;
/// Even figures that repeat exactly drift by this share of their tolerance.
constexpr double kLeastDrift = 0.25;
/// A change below this share of all kernel time is no news, whatever it is to its kernel.
constexpr double kNegligible = 0.001;

bool is_near(double stored, double fresh, double noise, double tolerance) {
  const double reach = std::clamp(kNoises * noise, kLeastDrift * tolerance, tolerance);
  return std::abs(fresh - stored) <= reach * stored;
}

bool launches_alike(const KernelCost& stored, const KernelCost& fresh) {
  const auto is_known = [&](const ShapeCost& shape) {
    const ShapeCost* same = stored.shape_like(shape);
    return same != nullptr && same->scratch_bytes == shape.scratch_bytes;
  };
  return std::abs(fresh.calls - stored.calls) <= kCountSlack * stored.calls &&
         stored.resources == fresh.resources && stored.rank_ns.size() == fresh.rank_ns.size() &&
         std::ranges::all_of(fresh.shapes, is_known);
}

/// Puts stored figures in place of fresh ones, and notes whether any had to stay.
class Refresh {
 public:
  explicit Refresh(const Rules& rules) : rules_(rules) {}

  [[nodiscard]] bool has_moved() const { return has_moved_; }

  void metrics(const Baseline& stored, Baseline& fresh) {
    const auto keep = [&](auto values, auto noises) {
      const auto& old = stored.typical.*values;
      has_moved_ |= old.size() != (fresh.typical.*values).size();
      for (auto& [name, value] : fresh.typical.*values) {
        double& noise = (fresh.*noises)[name];
        if (stays(old.contains(name) &&
                  is_near(old.at(name), value, std::max(noise, (stored.*noises).at(name)),
                          rules_.for_metric(name).slowdown)))
          std::tie(value, noise) = std::pair(old.at(name), (stored.*noises).at(name));
      }
    };
    keep(&Sample::metrics, &Baseline::metric_noise);
    keep(&Sample::profiled_metrics, &Baseline::profiled_noise);
    // Memory that does not gate is no reason to rewrite a file.
    const auto& old = stored.typical.memory;
    for (auto& [name, bytes] : fresh.typical.memory) {
      const bool is_alike =
          old.contains(name) && is_near(old.at(name), bytes, 0, rules_.for_request(name).slowdown);
      if (is_alike) bytes = old.at(name);
      has_moved_ |= !is_alike && rules_.asks_for(name);
    }
  }

  /// `gates` is false for a profile that holds loading and tuning, which never repeat.
  void profile(const std::optional<Profile>& stored, std::optional<Profile>& fresh, bool gates) {
    if (!stays(stored.has_value() == fresh.has_value()) || !fresh) return;
    const bool had_moved = has_moved_;
    profile(*stored, *fresh);
    has_moved_ = gates ? has_moved_ : had_moved;
  }

  void phases(const std::optional<Phases>& stored, std::optional<Phases>& fresh) {
    if (!stays(stored.has_value() == fresh.has_value()) || !fresh ||
        !stays(stored->loops.size() == fresh->loops.size() &&
               stored->window_at == fresh->window_at))
      return;
    for (size_t i = 0; i < fresh->loops.size(); ++i) profile(stored->loops[i], fresh->loops[i]);
    profile(stored->once, fresh->once, /*gates=*/true);
  }

 private:
  bool stays(bool is_alike) {
    has_moved_ |= !is_alike;
    return is_alike;
  }

  void profile(const Profile& stored, Profile& fresh) {
    if (!stays(stored.window == fresh.window && stored.shares_overlap == fresh.shares_overlap))
      return;
    const double tolerance = rules_.for_metric(std::string(kKernelTime)).slowdown;
    const double noise = std::max(stored.noise, fresh.noise);
    const double total_ns = kernel_time_ns(fresh, rules_);
    const bool same_total = is_near(kernel_time_ns(stored, rules_), total_ns, noise, tolerance);
    const bool same_length =
        is_near(stored.iteration_ns.value_or(0), fresh.iteration_ns.value_or(0),
                std::max(stored.iteration_noise, fresh.iteration_noise),
                rules_.for_iteration_time().slowdown);
    const bool same_count =
        std::abs(stored.iterations.value_or(1) - fresh.iterations.value_or(1)) <= 1;
    Profile kept = stays(same_total && same_length && same_count) ? stored : fresh;
    kept.kernels = fresh.kernels;
    kept.regions = fresh.regions;
    keep_kernels(stored, kept, kNegligible * total_ns);
    keep_regions(stored, kept, kNegligible * total_ns);
    // Many small changes that point one way are news.
    if (stays(is_near(kernel_time_ns(kept, rules_), total_ns, noise, tolerance)))
      fresh = std::move(kept);
  }

  void keep_kernels(const Profile& stored, Profile& fresh, double negligible_ns) {
    has_moved_ |= stored.kernels.size() != fresh.kernels.size();
    for (auto& [name, kernel] : fresh.kernels) {
      const auto old = stored.kernels.find(name);
      if (stays(old != stored.kernels.end() && launches_alike(old->second, kernel) &&
                (std::abs(kernel.ns - old->second.ns) <= negligible_ns ||
                 is_near(old->second.ns, kernel.ns, std::max(old->second.noise, kernel.noise),
                         rules_.for_kernel(name).slowdown))))
        kernel = old->second;
    }
  }

  void keep_regions(const Profile& stored, Profile& fresh, double negligible_ns) {
    has_moved_ |= stored.regions.size() != fresh.regions.size();
    for (auto& [key, region] : fresh.regions) {
      const auto old = stored.regions.find(key);
      const Tolerance tolerance = rules_.for_region(region.name).value_or(rules_.for_kernel(""));
      if (stays(old != stored.regions.end() &&
                (std::abs(region.kernel_ns - old->second.kernel_ns) <= negligible_ns ||
                 is_near(old->second.kernel_ns, region.kernel_ns,
                         std::max(old->second.noise, region.noise), tolerance.slowdown))))
        region = old->second;
    }
  }

  const Rules& rules_;
  bool has_moved_ = false;
};

/// What a baseline says besides its figures.
auto facts_of(const Baseline& baseline) {
  const Sample& typical = baseline.typical;
  return std::tuple(baseline.id, baseline.definition, baseline.batch, baseline.gate,
                    baseline.origin.rocm, baseline.origin.gpu, baseline.accuracy,
                    baseline.accuracy_failures.has_value(), baseline.timing_failures.has_value(),
                    typical.devices, typical.flaws.size(), typical.code.empty(),
                    typical.machine.value_or(MachineState{}).performance_level);
}

}  // namespace

std::optional<Baseline> refreshed(const Baseline& stored, Baseline fresh, const Rules& rules) {
  const auto same_unit = [](const Metric& one, const Metric& other) {
    return one.name != other.name || (one.unit == other.unit && one.better == other.better);
  };
  const bool is_thin =
      std::cmp_less(stored.executions, kFewestForCluster) && stored.executions < fresh.executions;
  if (!stored.typical.ok() || !fresh.typical.ok() || is_thin ||
      facts_of(stored) != facts_of(fresh) ||
      !std::ranges::equal(stored.metrics, fresh.metrics, same_unit))
    return fresh;
  Refresh refresh(rules);
  Sample& typical = fresh.typical;
  refresh.metrics(stored, fresh);
  refresh.profile(stored.typical.windowed, typical.windowed, /*gates=*/true);
  refresh.profile(stored.typical.whole, typical.whole, /*gates=*/!typical.windowed);
  refresh.phases(stored.typical.phases, typical.phases);
  if (!refresh.has_moved()) return std::nullopt;
  constexpr double kRoughly = 0.25;
  if (std::abs(typical.seconds - stored.typical.seconds) <= 1 + kRoughly * stored.typical.seconds)
    typical.seconds = stored.typical.seconds;
  return fresh;
}

}  // namespace kernelgate
