#include "gate/decide/quantity.h"

#include <algorithm>
#include <cmath>

namespace kernelgate {
namespace {

Quantity time_quantity(Quantity::Kind kind, const std::string& name, const Tolerance& tolerance) {
  return {kind, name, "ns", Better::Lower, tolerance, tolerance.limit(Better::Lower)};
}

/// Gives a kernel or region its costs. Such a part fails when it is slower by more than its
/// tolerance and that costs more than its impact. Padding its time on both sides turns the two
/// conditions into one ratio.
Quantity with_part_costs(Quantity part, const KernelComparison& sides, double base_ns, double noise,
                         auto ns_in_base, auto ns_in_new) {
  const double allowed = std::expm1(part.limit);
  // One kernel may account for all that the workload is accepted to lose.
  const bool takes_all = part.kind == Quantity::Kind::Kernel && part.tolerance.accepted > 0;
  const double impact =
      std::max(part.tolerance.impact, takes_all ? 1 / (1 - part.tolerance.accepted) - 1 : 0);
  const double pad = std::max(impact * sides.total_ns / allowed - base_ns, base_ns > 0 ? 0.0 : 1.0);
  const auto cost = [&](double ns) { return std::log(std::max(ns + pad, 1e-3)); };
  for (const Profile* profile : sides.base_profiles)
    part.base.push_back(cost(ns_in_base(*profile)));
  for (const Profile* profile : sides.new_profiles) part.now.push_back(cost(ns_in_new(*profile)));
  part.sensitivity = base_ns / (base_ns + pad);
  part.stored_noise = noise * part.sensitivity;
  return part;
}

/// Where kernels overlap, one's share grows when its neighbour gets faster, and its duration grows
/// when it gets a neighbour. A kernel is as much slower as the lesser of the two shows.
Quantity kernel_quantity(const KernelComparison& sides, const ComparedGroup& group) {
  const KernelCost& base = group.base_cost;
  const KernelCost& now = group.new_cost;
  const double stretch = base.ns > 0 ? 1 + base.overlap_ns / base.ns : 1;
  const bool by_duration = base.calls > 0 && now.ns + now.overlap_ns < now.ns * stretch;
  const auto time_of = [&](const KernelCost& cost) {
    return by_duration ? cost.unshared().critical_ns() : cost.critical_ns() * stretch;
  };
  const double counted = group.offset_ns > 0 ? 1 - group.offset_ns / now.ns : 1;
  const auto base_time = [&](const Profile& profile) {
    return sides.base_profiles.size() == 1 ? time_of(base)
                                           : time_of(combined_cost(profile, group.base));
  };
  const auto new_time = [&](const Profile& profile) {
    return counted * (sides.new_profiles.size() == 1 ? time_of(now)
                                                     : time_of(combined_cost(profile, group.now)));
  };
  return with_part_costs(time_quantity(Quantity::Kind::Kernel, group.name(), group.tolerance),
                         sides, time_of(base), base.noise, base_time, new_time);
}

void add_growth_quantities(std::vector<Quantity>& quantities, const KernelComparison& sides,
                           const ComparedGroup& group) {
  for (const Growth growth : group.tolerance.no_more) {
    // Every new kernel needs registers and LDS; only its calls and scratch are news.
    const bool from_zero =
        group.base.empty() && (growth == Growth::Calls || growth == Growth::Scratch);
    if (!count_in(group.new_cost, growth) || (!from_zero && !count_in(group.base_cost, growth)))
      continue;
    const ShapeCost* spilling = growth == Growth::Scratch
                                    ? shape_with_more_scratch(group.base_cost, group.new_cost)
                                    : nullptr;
    const auto counts = [&](const Profiles& profiles, const std::vector<std::string>& names) {
      std::vector<double> found;
      for (const Profile* profile : profiles) {
        const KernelCost cost = combined_cost(*profile, names);
        const ShapeCost* shape = spilling != nullptr ? cost.shape_like(*spilling) : nullptr;
        found.push_back(shape != nullptr ? shape->scratch_bytes.value_or(0)
                                         : count_in(cost, growth).value_or(0));
      }
      return found;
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
    const auto ns_in = [&](const Profile& profile) {
      const auto region = profile.regions.find(entry.first);
      return region == profile.regions.end() ? 0 : region->second.kernel_ns;
    };
    quantities.push_back(
        with_part_costs(time_quantity(Quantity::Kind::Region, entry.first, *tolerance), sides,
                        base->second.kernel_ns, base->second.noise, ns_in, ns_in));
  }
}

/// Only a loop's length shows time that went to a copy, a wait or the CPU.
void add_iteration_time(std::vector<Quantity>& quantities, const KernelComparison& sides,
                        const Rules& rules) {
  Tolerance tolerance = rules.for_iteration_time();
  // Release 0.1 stored only the loop's span, with every pause in it and without its noise.
  constexpr double kLeastForSpans = 0.25;
  const bool by_span = !sides.base.shares_overlap && sides.base.window.kind == Window::Kind::Steady;
  if (by_span) tolerance.slowdown = std::max(tolerance.slowdown, kLeastForSpans);
  const auto length = by_span ? &Profile::wall_ns : &Profile::iteration_ns;
  const auto has_length = [&](const Profile* profile) { return (profile->*length).has_value(); };
  if (tolerance.ignore || !std::ranges::all_of(sides.base_profiles, has_length) ||
      !std::ranges::all_of(sides.new_profiles, has_length))
    return;
  const auto counted_ns = [&](const Profile& profile) {
    KernelCost all;
    KernelCost ignored;
    for (const auto& [name, kernel] : profile.kernels) {
      const KernelCost time{.ns = kernel.ns, .rank_ns = kernel.rank_ns};
      all.add(time, 1);
      if (rules.for_kernel(name).ignore) ignored.add(time, 1);
    }
    // The longest iteration is left out of the length, and may be one with a rare kernel.
    const double ns =
        std::max(*(profile.*length), profile.shares_overlap ? all.slowest_rank_ns() : 0);
    return std::max(ns - ignored.slowest_rank_ns(), 1.0);
  };
  if (sides.other_ns > 0) tolerance.impact = rules.for_metric(std::string(kKernelTime)).slowdown;
  quantities.push_back(with_part_costs(
      time_quantity(Quantity::Kind::ProfileTime, std::string(kIterationTime), tolerance), sides,
      counted_ns(sides.base), sides.base.iteration_noise, counted_ns, counted_ns));
}

void add_kernel_times(std::vector<Quantity>& quantities, const TraceComparison& sides,
                      const Rules& rules) {
  const Tolerance tolerance = rules.for_metric(std::string(kKernelTime));
  if (tolerance.ignore) return;
  Quantity time = time_quantity(Quantity::Kind::KernelTime, std::string(kKernelTime), tolerance);
  time.base = kernel_time_costs(sides.base_profiles, rules);
  time.now = kernel_time_costs(sides.new_profiles, rules);
  time.stored_noise = sides.base.noise;
  quantities.push_back(std::move(time));
  if (sides.base_total_ns.empty()) return;
  Quantity& total = quantities.emplace_back(
      time_quantity(Quantity::Kind::ProfileTime, std::string(kTotalKernelTime), tolerance));
  const auto cost = [](double ns) { return std::log(std::max(ns, 1.0)); };
  std::ranges::transform(sides.base_total_ns, std::back_inserter(total.base), cost);
  std::ranges::transform(sides.new_total_ns, std::back_inserter(total.now), cost);
  total.stored_noise = sides.total_noise;
}

/// A kernel that is new outside loops counts only towards the total, since it may prepare a gain.
void add_phase(std::vector<Quantity>& quantities, const KernelComparison& sides,
               const std::string& phase, const Rules& rules, bool has_metric) {
  const size_t first = quantities.size();
  if (!has_metric) add_iteration_time(quantities, sides, rules);
  for (const ComparedGroup& group : sides.groups) {
    if (group.tolerance.ignore || group.now.empty()) continue;
    if (phase.empty() || !sides.now.window.is_whole() || group.lineage != Lineage::New)
      quantities.push_back(kernel_quantity(sides, group));
    if (phase != kAllPhases) add_growth_quantities(quantities, sides, group);
  }
  for (Quantity& quantity : std::span(quantities).subspan(first)) quantity.phase = phase;
}

bool has_own_metric(const Identity& workload, const Rules& rules, std::span<const Sample> now) {
  const auto is_ignored = [&](const Metric& metric) {
    return rules.for_metric(metric.name).ignore;
  };
  return workload.definition.contains("results") ||
         !std::ranges::all_of(metrics_of(workload, now), is_ignored);
}

void add_profile_quantities(std::vector<Quantity>& quantities, const Identity& workload,
                            const Rules& rules, const ComparedSamples& compared) {
  const TraceComparison& sides = *compared.kernels;
  // A whole trace also holds loading and tuning, and an amount of work that may vary. It is only
  // judged on request, or when there is nothing else.
  const bool has_metric = has_own_metric(workload, rules, compared.now);
  const bool gates =
      sides.is_like_for_like || !has_metric || workload.recorded_window() == Window{};
  const size_t first = quantities.size();
  quantities.reserve(first + sides.groups.size() + sides.now.regions.size() + 3);
  add_kernel_times(quantities, sides, rules);
  add_region_quantities(quantities, sides, rules);
  add_phase(quantities, sides, "", rules, has_metric);
  for (const PhaseComparison& phase : sides.others)
    add_phase(quantities, phase, phase.name, rules, has_metric);
  for (Quantity& quantity : std::span(quantities).subspan(first))
    quantity.gates = gates || quantity.growth.value_or(Growth::Calls) != Growth::Calls;
}

Quantity geomean_quantity(const std::vector<Quantity>& rows, const ComparedSamples& compared,
                          const Tolerance& tolerance) {
  Quantity mean{Quantity::Kind::Metric, std::string(kGeomean), rows[0].unit, rows[0].better,
                tolerance};
  mean.base.resize(compared.base.size());
  mean.now.resize(compared.now.size());
  std::ranges::for_each(rows, [&](const Quantity& row) {
    mean.base.resize(std::min(mean.base.size(), row.base.size()));
    mean.now.resize(std::min(mean.now.size(), row.now.size()));
  });
  for (const Quantity& row : rows) {
    if (row.unit != mean.unit || row.better != mean.better)
      std::tie(mean.unit, mean.better) = std::pair("", Better::Lower);
    // The latest executions are lined up, since a bet is about the last.
    for (const auto side : {&Quantity::base, &Quantity::now}) {
      const auto costs = std::span(row.*side).last((mean.*side).size());
      for (size_t i = 0; i < costs.size(); ++i)
        (mean.*side)[i] += costs[i] / static_cast<double>(rows.size());
    }
  }
  mean.limit = tolerance.limit(mean.better);
  return mean;
}

/// A metric of the workload's own keeps its name.
void add_requested_quantities(std::vector<Quantity>& quantities, const Rules& rules,
                              const ComparedSamples& compared) {
  const auto is_wanted = [&](std::string_view name) {
    return rules.asks_for(name) && std::ranges::count(quantities, name, &Quantity::name) == 0;
  };
  if (quantities.size() > 1 && is_wanted(kGeomean))
    quantities.push_back(geomean_quantity(quantities, compared, rules.for_request(kGeomean)));
  for (const std::string_view name : {kHostMemory, kGpuMemory}) {
    if (!is_wanted(name)) continue;
    Tolerance tolerance = rules.for_request(name);
    tolerance.accepted = 0;
    Quantity peak{Quantity::Kind::Metric,
                  std::string(name),
                  "bytes",
                  Better::Lower,
                  tolerance,
                  tolerance.limit(Better::Lower),
                  memory_costs(name, compared.base),
                  memory_costs(name, compared.now)};
    if (!peak.base.empty() && !peak.now.empty()) quantities.push_back(std::move(peak));
  }
}

void add_stored_noise(std::vector<Quantity>& quantities, const Baseline& base) {
  double row_noise = 0;
  for (const auto& [name, noise] : base.metric_noise)
    row_noise += noise / static_cast<double>(base.metric_noise.size());
  for (Quantity& quantity : quantities) {
    quantity.stored = quantity.base.front();
    quantity.base_is_stored = true;
    quantity.stored_executions = std::max(base.executions, 1);
    const auto daily = base.daily_noise.find(
        quantity.kind == Quantity::Kind::Metric ? quantity.name : std::string(kKernelTime));
    if (daily != base.daily_noise.end())
      quantity.daily_noise = daily->second * quantity.sensitivity;
    if (quantity.name == kGeomean) quantity.stored_noise = row_noise;
    const auto noise = base.metric_noise.find(quantity.name);
    if (quantity.kind == Quantity::Kind::Metric && noise != base.metric_noise.end())
      quantity.stored_noise = noise->second;
  }
}

}  // namespace

std::optional<double> count_in(const KernelCost& kernel, Growth growth) {
  switch (growth) {
    case Growth::Calls:
      return kernel.calls;
    case Growth::Scratch:
      return kernel.resources.scratch_bytes;
    case Growth::Vgprs:
      return kernel.resources.vector_registers();
    case Growth::Sgprs:
      return kernel.resources.sgprs;
    case Growth::Lds:
      return kernel.resources.lds_bytes;
    case Growth::Occupancy:
      break;
  }
  return std::nullopt;
}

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

std::vector<double> memory_costs(std::string_view name, std::span<const Sample> samples) {
  std::vector<double> costs;
  for (const Sample& sample : samples) {
    if (const auto peak = sample.memory.find(std::string(name)); peak != sample.memory.end())
      costs.push_back(std::log(peak->second));
  }
  return costs;
}

std::vector<Quantity> quantities_of(const Identity& workload, const Rules& rules,
                                    const ComparedSamples& compared, const Baseline* stored) {
  std::vector<Quantity> quantities;
  for (const Metric& metric : metrics_of(workload, compared.now)) {
    Tolerance tolerance = rules.for_metric(metric.name);
    // A trailer accepts a loss of speed, and no worse score or size.
    if (measure_of(metric) == Measure::Other) tolerance.accepted = 0;
    Quantity quantity{Quantity::Kind::Metric,
                      metric.name,
                      metric.unit,
                      metric.better,
                      tolerance,
                      tolerance.limit(metric.better),
                      metric_costs(metric, compared.base),
                      metric_costs(metric, compared.now)};
    if (!tolerance.ignore && !quantity.base.empty() && !quantity.now.empty())
      quantities.push_back(std::move(quantity));
  }
  add_requested_quantities(quantities, rules, compared);
  if (compared.kernels && compared.kernels->trace_ns() > 0)
    add_profile_quantities(quantities, workload, rules, compared);
  if (stored != nullptr) add_stored_noise(quantities, *stored);
  return quantities;
}

std::vector<Quantity> quantities_of(const Identity& workload, const Rules& rules,
                                    std::span<const Sample> base, std::span<const Sample> now) {
  return quantities_of(workload, rules, {rules, {base, now}});
}

std::vector<Quantity> quantities_of(const Identity& workload, const Rules& rules,
                                    const Baseline& base, std::span<const Sample> now) {
  return quantities_of(workload, rules, {rules, {{&base.typical, 1}, now}}, &base);
}

}  // namespace kernelgate
