#include "gate/decide/quantity.h"

#include <algorithm>
#include <cmath>

#include "gate/kernels/kernel_comparison.h"

namespace kernelgate {
namespace {

template <typename Cost>
std::vector<double> each_profile(const Profiles& profiles, Cost cost) {
  std::vector<double> costs;
  costs.reserve(profiles.size());
  for (const Profile* profile : profiles) costs.push_back(cost(*profile));
  return costs;
}

Quantity time_quantity(Quantity::Kind kind, const std::string& name, const Tolerance& tolerance) {
  return {kind, name, "ns", Better::Lower, tolerance, log_limit(tolerance.slowdown, Better::Lower)};
}

/// A part fails when it is slower by more than its tolerance and that costs more than its impact.
/// Adding this constant to its time on both sides turns the two conditions into one ratio.
double padding_ns(const Tolerance& tolerance, double base_ns, double total_ns) {
  return std::max(tolerance.impact * total_ns / tolerance.slowdown - base_ns,
                  base_ns > 0 ? 0.0 : 1.0);
}

double log_time(double ns) {
  return std::log(std::max(ns, 1e-3));
}

Quantity total_quantity(const KernelComparison& sides, const Rules& rules,
                        const Tolerance& tolerance) {
  Quantity quantity =
      time_quantity(Quantity::Kind::KernelTime, std::string(kKernelTime), tolerance);
  quantity.base = kernel_time_costs(sides.base_profiles, rules);
  quantity.now = kernel_time_costs(sides.new_profiles, rules);
  quantity.stored_noise = sides.base.noise;
  return quantity;
}

Quantity kernel_quantity(const KernelComparison& sides, const ComparedGroup& group) {
  const double base_ns = group.base_cost.critical_ns();
  const double pad = padding_ns(group.tolerance, base_ns, sides.total_ns);
  const double counted = group.offset_ns > 0 ? 1 - group.offset_ns / group.new_cost.ns : 1;
  Quantity quantity = time_quantity(Quantity::Kind::Kernel, group.name(), group.tolerance);
  quantity.base = each_profile(sides.base_profiles, [&](const Profile& profile) {
    return log_time(combined_cost(profile, group.base).critical_ns() + pad);
  });
  quantity.now = each_profile(sides.new_profiles, [&](const Profile& profile) {
    return log_time(combined_cost(profile, group.now).critical_ns() * counted + pad);
  });
  quantity.sensitivity = base_ns / (base_ns + pad);
  quantity.stored_noise = group.base_cost.noise * quantity.sensitivity;
  return quantity;
}

std::optional<double> count_in(const KernelCost& kernel, Growth growth) {
  switch (growth) {
    case Growth::Calls:
      return kernel.calls;
    case Growth::Scratch:
      return kernel.resources.scratch_bytes;
    case Growth::Vgprs:
      return kernel.resources.vgprs;
    case Growth::Sgprs:
      return kernel.resources.sgprs;
    case Growth::Lds:
      return kernel.resources.lds_bytes;
  }
  return std::nullopt;
}

void add_growth_quantities(std::vector<Quantity>& quantities, const KernelComparison& sides,
                           const ComparedGroup& group) {
  for (const Growth growth : group.tolerance.no_more) {
    // Every new kernel needs registers and LDS; only its calls and spills are news.
    const bool from_zero =
        group.base.empty() && (growth == Growth::Calls || growth == Growth::Scratch);
    if (!count_in(group.new_cost, growth) || (!from_zero && !count_in(group.base_cost, growth)))
      continue;
    const ShapeCost* spilling = growth == Growth::Scratch
                                    ? shape_with_more_scratch(group.base_cost, group.new_cost)
                                    : nullptr;
    const auto counts = [&](const Profiles& profiles, const std::vector<std::string>& names) {
      return each_profile(profiles, [&](const Profile& profile) -> double {
        const KernelCost cost = combined_cost(profile, names);
        const ShapeCost* shape = spilling != nullptr ? cost.shape_like(*spilling) : nullptr;
        return shape != nullptr ? shape->scratch_bytes.value_or(0)
                                : count_in(cost, growth).value_or(0);
      });
    };
    quantities.push_back({Quantity::Kind::Growth, group.name(), name_of(growth), Better::Lower,
                          group.tolerance, 0, counts(sides.base_profiles, group.base),
                          counts(sides.new_profiles, group.now), growth});
  }
}

void add_region_quantities(std::vector<Quantity>& quantities, const KernelComparison& sides,
                           const Rules& rules) {
  for (const auto& entry : sides.now.regions) {
    const auto tolerance = rules.for_region(entry.second.name);
    const auto base = sides.base.regions.find(entry.first);
    if (!tolerance || tolerance->ignore || base == sides.base.regions.end()) continue;
    const double base_ns = base->second.kernel_ns;
    const double pad = padding_ns(*tolerance, base_ns, sides.total_ns);
    const auto cost = [&](const Profile& profile) {
      const auto region = profile.regions.find(entry.first);
      return log_time((region == profile.regions.end() ? 0 : region->second.kernel_ns) + pad);
    };
    Quantity& quantity =
        quantities.emplace_back(time_quantity(Quantity::Kind::Region, entry.first, *tolerance));
    quantity.base = each_profile(sides.base_profiles, cost);
    quantity.now = each_profile(sides.new_profiles, cost);
    quantity.sensitivity = base_ns / (base_ns + pad);
    quantity.stored_noise = base->second.noise * quantity.sensitivity;
  }
}

/// A whole trace also holds loading and tuning, and an amount of work that may vary. It is only
/// judged on request, or when there is nothing else.
bool kernels_always_gate(const Identity& workload, const Rules& rules,
                         std::span<const Sample> now) {
  const auto window = workload.recorded_window();
  const auto is_ignored = [&](const Metric& metric) {
    return rules.for_metric(metric.name).ignore;
  };
  return (window && window->is_whole()) ||
         (!workload.definition.contains("results") &&
          std::ranges::all_of(metrics_of(workload, now), is_ignored));
}

}  // namespace

double cost_of(double value, Better better) {
  return better == Better::Higher ? -std::log(value) : std::log(value);
}

double value_of(double cost, Better better) {
  return std::exp(better == Better::Higher ? -cost : cost);
}

double speed_change(double shift) {
  return std::expm1(-shift);
}

std::vector<double> metric_costs(const Metric& metric, std::span<const Sample> samples) {
  std::vector<double> costs;
  for (const Sample& sample : samples) {
    const auto value = sample.metrics.find(metric.name);
    if (value != sample.metrics.end()) costs.push_back(cost_of(value->second, metric.better));
  }
  return costs;
}

std::vector<Quantity> quantities_of(const Identity& workload, const Rules& rules,
                                    std::span<const Sample> base, std::span<const Sample> now) {
  std::vector<Quantity> quantities;
  for (const Metric& metric : metrics_of(workload, now)) {
    const Tolerance tolerance = rules.for_metric(metric.name);
    Quantity quantity{Quantity::Kind::Metric,
                      metric.name,
                      metric.unit,
                      metric.better,
                      tolerance,
                      log_limit(tolerance.slowdown, metric.better),
                      metric_costs(metric, base),
                      metric_costs(metric, now)};
    if (!tolerance.ignore && !quantity.base.empty() && !quantity.now.empty())
      quantities.push_back(std::move(quantity));
  }
  const auto sides = compare_kernels(rules, base, now);
  if (!sides || sides->total_ns <= 0) return quantities;

  const bool gates = !sides->now.window.is_whole() || kernels_always_gate(workload, rules, now);
  const size_t first = quantities.size();
  const Tolerance total = rules.for_metric(std::string(kKernelTime));
  if (!total.ignore) quantities.push_back(total_quantity(*sides, rules, total));
  add_region_quantities(quantities, *sides, rules);
  for (const ComparedGroup& group : sides->groups) {
    if (group.tolerance.ignore || group.now.empty()) continue;
    quantities.push_back(kernel_quantity(*sides, group));
    add_growth_quantities(quantities, *sides, group);
  }
  for (Quantity& quantity : std::span(quantities).subspan(first))
    quantity.gates = gates || quantity.growth.value_or(Growth::Calls) != Growth::Calls;
  return quantities;
}

std::vector<Quantity> quantities_of(const Identity& workload, const Rules& rules,
                                    const Baseline& base, std::span<const Sample> now) {
  auto quantities = quantities_of(workload, rules, {&base.typical, 1}, now);
  for (Quantity& quantity : quantities) {
    quantity.stored_executions = std::max(base.executions, 1);
    const auto daily = base.daily_noise.find(
        quantity.kind == Quantity::Kind::Metric ? quantity.name : std::string(kKernelTime));
    if (daily != base.daily_noise.end())
      quantity.daily_noise = daily->second * quantity.sensitivity;
    const auto noise = base.metric_noise.find(quantity.name);
    if (quantity.kind == Quantity::Kind::Metric && noise != base.metric_noise.end())
      quantity.stored_noise = noise->second;
  }
  return quantities;
}

}  // namespace kernelgate
