#include "gate/verdict/result_rows.h"

#include <algorithm>
#include <cmath>

#include "gate/kernels/kernel_rows.h"
#include "gate/kernels/kernel_time.h"
#include "gate/verdict/blind_spots.h"
#include "gate/verdict/phase_notes.h"
#include "model/region_name.h"
#include "stats/descriptive.h"

namespace kernelgate {
namespace {

/// The worst status among the findings about each kernel and region.
class PartStatuses {
 public:
  PartStatuses(const Findings& findings, Status workload) {
    for (const Finding& finding : findings) {
      const Quantity& quantity = finding.quantity;
      const Status status = part_status(finding, workload);
      if (status == Status::Pass) continue;
      const auto kind = quantity.growth ? Quantity::Kind::Kernel : quantity.kind;
      Status& worst = statuses_[{kind, quantity.phase, quantity.name}];
      if (worst != Status::Regressed) worst = status;
    }
  }

  [[nodiscard]] Status of(Quantity::Kind kind, const std::string& name,
                          const std::string& phase = "") const {
    const auto found = statuses_.find({kind, phase, name});
    return found == statuses_.end() ? Status::Pass : found->second;
  }

 private:
  std::map<std::tuple<Quantity::Kind, std::string_view, std::string_view>, Status> statuses_;
};

std::vector<double> values_of(std::vector<double> costs, Better better) {
  for (double& cost : costs) cost = value_of(cost, better);
  return costs;
}

MetricResult metric_row(const Finding& finding, const WorkloadResult& workload) {
  const Quantity& quantity = finding.quantity;
  const Estimate& size = finding.shift.size;
  const double shift = size.value + finding.accepted;
  MetricResult row{
      .name = quantity.name,
      .unit = quantity.unit,
      .better = quantity.better,
      .status = part_status(finding, workload.status),
      .base = value_of(finding.shift.base_cost, quantity.better),
      .now = value_of(finding.shift.base_cost + shift + finding.shift.machine, quantity.better),
      .change = speed_change(shift),
      .tolerance = finding.widened ? std::max(quantity.tolerance.slowdown,
                                              slowdown_of(finding.shift.bound / 2, quantity.better))
                                   : quantity.tolerance.slowdown,
      .rule = quantity.tolerance.rule,
      .base_values = values_of(quantity.base, quantity.better),
      .new_values = values_of(quantity.now, quantity.better),
      .accepted = workload.flags.contains(Flag::Accepted) && exceeds_usual_tolerance(finding)};
  if (finding.shift.machine != 0) row.machine_change = speed_change(finding.shift.machine);
  if (size.freedom > 0) {
    const double margin = size.margin(kIntervalRisk);
    row.interval = {speed_change(shift + margin), speed_change(shift - margin)};
  }
  if (finding.decision == Decision::Pass && (size.freedom > 0 || finding.widened))
    row.detectable = -speed_change(finding.detectable());
  return row;
}

Status kernel_status(const ComparedGroup& group, const KernelComparison& sides,
                     const PartStatuses& statuses, const std::string& phase) {
  if (group.tolerance.ignore) return Status::Ignored;
  if (group.now.empty()) return Status::Removed;
  const Status status = statuses.of(Quantity::Kind::Kernel, group.name(), phase);
  if (status != Status::Pass) return status;
  if (group.base.empty()) return Status::New;
  return group.base_cost.ns - group.new_cost.ns > group.allowed_ns(sides.total_ns)
             ? Status::Improved
             : Status::Pass;
}

bool is_accepted(const ComparedGroup& group, const KernelComparison& sides,
                 const WorkloadResult& result) {
  return result.flags.contains(Flag::Accepted) && group.exceeds_tolerance(sides.total_ns);
}

/// Lists the kernels of the other phases that matter. A sum over the phases is listed only if no
/// phase blames the kernel.
void add_other_phases(WorkloadResult& result, const TraceComparison& sides,
                      const PartStatuses& statuses) {
  std::set<std::string> blamed;
  for (const KernelResult& row : result.kernels) {
    if (row.is_blamed()) blamed.insert(row.name);
  }
  for (const PhaseComparison& phase : sides.others) {
    for (const ComparedGroup& group : phase.groups) {
      const Status status = kernel_status(group, phase, statuses, phase.name);
      const bool accepted = is_accepted(group, phase, result);
      const bool is_loud =
          status == Status::Regressed || status == Status::Inconclusive || accepted;
      const bool has_impact = std::abs(group.new_cost.ns - group.base_cost.ns) >
                              group.tolerance.impact * phase.total_ns;
      const bool is_sum = phase.name == kAllPhases || sides.now.window.is_whole();
      if (is_sum ? !is_loud || blamed.contains(group.name()) : !is_loud && !has_impact) continue;
      if (is_loud) blamed.insert(group.name());
      for (KernelResult& row : kernel_rows(group, phase.now)) {
        row.status = status;
        row.accepted = accepted;
        row.phase = phase.name;
        row.weight = phase.weight;
        result.kernels.push_back(std::move(row));
      }
    }
  }
}

void add_kernel_rows(WorkloadResult& result, const TraceComparison& sides,
                     const PartStatuses& statuses) {
  result.window = sides.now.window;
  for (const ComparedGroup& group : sides.groups) {
    for (KernelResult& row : kernel_rows(group, sides.now)) {
      row.status = kernel_status(group, sides, statuses, "");
      row.accepted = is_accepted(group, sides, result);
      result.kernels.push_back(std::move(row));
    }
  }
  add_other_phases(result, sides, statuses);
  // The rows are large, so each is moved only once.
  std::vector<KernelResult*> order;
  for (KernelResult& row : result.kernels) order.push_back(&row);
  std::ranges::stable_sort(order, std::greater(), [](const KernelResult* row) {
    return std::pair(row->is_blamed(), row->delta_ns * row->weight);
  });
  std::vector<KernelResult> sorted;
  sorted.reserve(order.size());
  for (KernelResult* row : order) sorted.push_back(std::move(*row));
  result.kernels = std::move(sorted);
}

void add_regions(WorkloadResult& result, const Rules& rules, const PartStatuses& statuses,
                 const KernelComparison& sides) {
  std::map<std::string, RegionResult> rows;
  for (const auto& [key, region] : sides.base.regions)
    rows[key] = {region.name, Status::Removed, region.kernel_ns};
  for (const auto& [key, region] : sides.now.regions) {
    const auto [row, is_new] = rows.try_emplace(key, RegionResult{region.name, Status::New});
    row->second.new_ns = region.kernel_ns;
    if (!is_new) row->second.name = region_group_name({row->second.name, region.name});
    if (!is_new) row->second.status = statuses.of(Quantity::Kind::Region, key);
    if (rules.for_region(region.name).value_or(Tolerance{}).ignore)
      row->second.status = Status::Ignored;
  }
  for (auto& [key, row] : rows) {
    row.delta_ns = row.new_ns - row.base_ns;
    const auto repeats = [&, &sum = row](const auto& other) {
      return !other.first.starts_with(kWithin) && other.second.base_ns == sum.base_ns &&
             other.second.new_ns == sum.new_ns && other.second.status == sum.status;
    };
    if (key.starts_with(kWithin)) {
      if (std::ranges::any_of(rows, repeats)) continue;
      row.name = "all within " + row.name;
    }
    if (row.base_ns > 0 || row.new_ns > 0) result.regions.push_back(row);
  }
  std::ranges::stable_sort(result.regions, std::greater(), &RegionResult::delta_ns);
}

std::optional<Breakdown> breakdown_of(const Profile& base, const Profile& now) {
  if (!base.wall_ns || !now.wall_ns || !base.busy_ns || !now.busy_ns) return std::nullopt;
  const double busy = *now.busy_ns - *base.busy_ns;
  Breakdown parts{.base_ns = *base.wall_ns,
                  .new_ns = *now.wall_ns,
                  .kernel_ns = now.kernel_ns() - base.kernel_ns(),
                  .copy_ns = now.copy_ns.value_or(0) - base.copy_ns.value_or(0),
                  .wait_ns = now.wait_ns.value_or(0) - base.wait_ns.value_or(0),
                  .idle_ns = *now.wall_ns - *base.wall_ns - busy};
  parts.overlap_ns = busy - parts.kernel_ns - parts.copy_ns - parts.wait_ns;
  return parts;
}

/// The finding has a geometric mean, and the row must be the sum of the kernels' plain means.
void restate_kernel_time(WorkloadResult& result, const Rules& rules,
                         const KernelComparison& sides) {
  const auto row = std::ranges::find(result.metrics, kKernelTime, &MetricResult::name);
  const double base_ns = kernel_time_ns(sides.base, rules);
  const double new_ns = kernel_time_ns(sides.now, rules);
  if (row == result.metrics.end() || !row->base || !row->now || !row->change || base_ns <= 0 ||
      new_ns <= 0)
    return;
  const double correction = (base_ns / new_ns) / (*row->base / *row->now);
  const auto correct = [&](double& change) { change = (1 + change) * correction - 1; };
  correct(*row->change);
  if (row->interval) std::ranges::for_each(*row->interval, correct);
  row->base = base_ns;
  row->now = new_ns;
  result.change = result.metrics.front().change;
}

/// The profiles whose costs lie in the range, or else the undisturbed ones.
Profiles within(const std::optional<std::ranges::minmax_result<double>>& range,
                const Profiles& profiles, const Rules& rules) {
  constexpr double kRoundingOfCosts = 1e-9;
  const auto costs = kernel_time_costs(profiles, rules);
  Profiles kept;
  for (size_t i = 0; range && i < profiles.size(); ++i) {
    if (std::abs(costs[i] - std::clamp(costs[i], range->min, range->max)) < kRoundingOfCosts)
      kept.push_back(profiles[i]);
  }
  return kept.empty() ? undisturbed(profiles, rules) : kept;
}

}  // namespace

void average_as_decided(ComparedSamples& compared, const Rules& rules, const Findings& findings) {
  const auto time = std::ranges::find(findings, Quantity::Kind::KernelTime,
                                      [](const Finding& each) { return each.quantity.kind; });
  if (!compared.kernels || time == findings.end()) return;
  KernelComparison& sides = *compared.kernels;
  const Profiles base = within(time->shift.base_range, sides.base_profiles, rules);
  const Profiles now = within(time->shift.new_range, sides.new_profiles, rules);
  if (base != undisturbed(sides.base_profiles, rules) ||
      now != undisturbed(sides.new_profiles, rules))
    average_over(sides, rules, base, now);
}

bool exceeds_usual_tolerance(const Finding& finding) {
  const Quantity& quantity = finding.quantity;
  return finding.gates() && quantity.kind != Quantity::Kind::Kernel && !quantity.growth &&
         finding.shift.size.value + finding.accepted >
             log_limit(quantity.tolerance.slowdown, quantity.better);
}

Status part_status(const Finding& finding, Status workload) {
  if (!finding.quantity.gates && workload != Status::Regressed)
    return finding.decision == Decision::Pass ? Status::Pass : Status::Ignored;
  if (finding.decision == Decision::Faster) return Status::Improved;
  if (finding.decision == Decision::Pass) return Status::Pass;
  if (workload != Status::Regressed) return Status::Inconclusive;
  const Estimate& size = finding.shift.size;
  if (finding.decision == Decision::Slower) return Status::Regressed;
  if (size.value <= finding.quantity.limit) return Status::Pass;
  return size.value > size.margin(kIntervalRisk) ? Status::Regressed : Status::Inconclusive;
}

bool is_notable_profile_time(const Finding& finding, const Findings& findings, Status workload) {
  const auto explains = [&](const Finding& other) {
    return other.quantity.kind == Quantity::Kind::KernelTime &&
           part_status(other, workload) == part_status(finding, workload) &&
           (part_status(other, workload) != Status::Pass || exceeds_usual_tolerance(other));
  };
  return finding.quantity.kind == Quantity::Kind::ProfileTime && finding.gates() &&
         (part_status(finding, workload) != Status::Pass ||
          (finding.quantity.tolerance.accepted > 0 && exceeds_usual_tolerance(finding))) &&
         std::ranges::none_of(findings, explains);
}

void add_metrics(WorkloadResult& result, const Findings& findings) {
  for (const Finding& finding : findings) {
    if (finding.quantity.overall()) result.metrics.push_back(metric_row(finding, result));
  }
  for (const Finding& finding : findings) {
    if (is_notable_profile_time(finding, findings, result.status))
      result.metrics.push_back(metric_row(finding, result));
  }
  if (!result.metrics.empty()) result.change = result.metrics.front().change;
}

void add_unmatched_metrics(WorkloadResult& result, const Identity& workload, const Rules& rules,
                           std::span<const Sample> now) {
  std::set<std::string> listed;
  for (const MetricResult& row : result.metrics) listed.insert(row.name);
  const auto add = [&](const Metric& metric, const std::vector<double>& costs) {
    if (costs.empty() || !listed.insert(metric.name).second) return;
    result.metrics.push_back(
        {.name = metric.name,
         .unit = metric.unit,
         .better = metric.better,
         .status = rules.for_metric(metric.name).ignore ? Status::Ignored : Status::New,
         .now = value_of(median(costs), metric.better),
         .new_values = values_of(costs, metric.better)});
  };
  for (const Metric& metric : metrics_of(workload, now)) add(metric, metric_costs(metric, now));
  if (std::ranges::count(result.metrics, kKernelTime, &MetricResult::name) > 0) return;
  if (const auto sides = ComparedSamples(rules, {now, now}).kernels; sides && sides->total_ns > 0) {
    add({std::string(kKernelTime), "ns", Better::Lower},
        {std::log(kernel_time_ns(sides->now, rules))});
  }
}

void add_memory_rows(WorkloadResult& result, const SamplePair& samples) {
  for (const std::string_view name : {kHostMemory, kGpuMemory}) {
    const auto base = memory_costs(name, samples.base);
    const auto now = memory_costs(name, samples.now);
    if (now.empty()) continue;
    MetricResult row{.name = std::string(name),
                     .unit = "bytes",
                     .better = Better::Lower,
                     .status = Status::Ignored,
                     .now = std::exp(median(now))};
    if (!base.empty())
      std::tie(row.base, row.change) =
          std::pair(std::exp(median(base)), speed_change(median(now) - median(base)));
    const auto gating = std::ranges::find(result.metrics, name, &MetricResult::name);
    result.memory.push_back(gating == result.metrics.end() ? row : *gating);
  }
}

void add_kernels(WorkloadResult& result, const Rules& rules, const Findings& findings,
                 const ComparedSamples& compared) {
  const PartStatuses statuses(findings, result.status);
  const auto& sides = compared.kernels;
  if (!sides) {
    auto alone = ComparedSamples(rules, {compared.now, compared.now}).kernels;
    if (!alone) return;
    for (ComparedGroup& group : alone->groups)
      group = {{{}, group.now, Lineage::New}, group.tolerance, {}, group.new_cost};
    alone->others.clear();
    return add_kernel_rows(result, *alone, statuses);
  }
  add_kernel_rows(result, *sides, statuses);
  restate_kernel_time(result, rules, *sides);
  result.breakdown = breakdown_of(sides->base, sides->now);
  add_regions(result, rules, statuses, *sides);
  result.phases = sides->phases;
  std::ranges::copy(phase_notes(*sides), std::back_inserter(result.notes));
  add_blind_spots(result, rules, *sides, compared.base, compared.now);
}

}  // namespace kernelgate
