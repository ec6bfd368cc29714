#include "gate/verdict/regression_wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "gate/verdict/result_rows.h"
#include "gate/verdict/sweep.h"
#include "model/advice.h"
#include "model/kernel_name.h"
#include "util/parsing/numbers.h"
#include "util/text.h"
#include "util/unicode.h"

namespace kernelgate {
namespace {

std::string kernel_label(const WorkloadResult& result, const std::string& name) {
  std::vector<std::string> all{name};
  for (const KernelResult* kernel : largest_changes(result.kernels, kMostLabelled))
    all.push_back(kernel->name);
  const auto row = std::ranges::find(result.kernels, name, &KernelResult::name);
  const bool on_one = row != result.kernels.end() && row->rank;
  return backticked(short_kernel_names(all).at(name)) +
         (on_one ? fmt::format(" on rank {}", row->rank.value_or(0)) : "");
}

std::string describe(const Finding& finding, const WorkloadResult& result) {
  const Quantity& quantity = finding.quantity;
  const Tolerance& tolerance = quantity.tolerance;
  const auto allowed = format_percent(tolerance.slowdown);
  const std::string accepted = format_percent(tolerance.accepted);
  if (tolerance.accepted > 0 && quantity.kind == Quantity::Kind::Kernel)
    return fmt::format("kernel {}{} costs more than the {} of the speed that is accepted",
                       kernel_label(result, quantity.name), phase_suffix(quantity.phase), accepted);
  switch (quantity.kind) {
    case Quantity::Kind::Metric:
    case Quantity::Kind::KernelTime:
    case Quantity::Kind::ProfileTime:
      return fmt::format("{}{} is {} ({})", metric_subject(quantity.name),
                         phase_suffix(quantity.phase),
                         change_phrase(shown_change(finding, result), quantity.metric()),
                         tolerance.accepted > 0
                             ? fmt::format("only a loss of {} of the speed is accepted", accepted)
                             : "tolerance " + allowed);
    case Quantity::Kind::Region:
      return fmt::format(
          "region {} is slower by more than {}",
          backticked(shorten(
              quantity.name.substr(quantity.name.starts_with(kWithin) ? kWithin.size() : 0), 60)),
          allowed);
    case Quantity::Kind::Kernel:
      return fmt::format(
          "kernel {}{} is slower by more than {} and costs over {} of the kernel time",
          kernel_label(result, quantity.name), phase_suffix(quantity.phase), allowed,
          format_percent(quantity.tolerance.impact));
    case Quantity::Kind::Growth:
      return fmt::format("{} of kernel {} rose from {} to {}, which {} forbids", quantity.unit,
                         kernel_label(result, quantity.name), format_count(finding.shift.base_cost),
                         format_count(finding.shift.base_cost + finding.shift.size.value),
                         quantity.tolerance.rule);
  }
  return {};
}

}  // namespace

double shown_change(const Finding& finding, const WorkloadResult& result) {
  const double own = speed_change(finding.shift.size.value + finding.accepted);
  if (finding.quantity.kind != Quantity::Kind::KernelTime) return own;
  const auto row = std::ranges::find(result.metrics, kKernelTime, &MetricResult::name);
  return row == result.metrics.end() ? own : row->change.value_or(own);
}

void add_advice(WorkloadResult& result, const std::string& command) {
  if (result.status != Status::Regressed) return;
  const auto worst = std::ranges::find(result.kernels, Status::Regressed, &KernelResult::status);
  if (worst != result.kernels.end()) {
    result.advice.push_back(
        hotspot_advice(fmt::format("{} added the most time.", kernel_label(result, worst->name)),
                       worst->name, command));
  } else if (result.host_is_cause()) {
    result.advice.push_back(host_advice(command));
  }
}

std::string regression_reason(const WorkloadResult& result, const Findings& findings) {
  constexpr size_t kMostNamed = 2;
  std::vector<const Finding*> slower;
  std::set<std::string> named;
  bool overall = false;
  bool one_region = false;
  for (const Finding& finding : findings) {
    const Quantity& quantity = finding.quantity;
    const bool is_time = quantity.kind == Quantity::Kind::ProfileTime;
    if ((is_time && !is_notable_profile_time(finding, findings, result.status)) ||
        (quantity.kind == Quantity::Kind::Kernel && finding.decision == Decision::Slower &&
         !named.insert(quantity.name).second))
      continue;
    const bool shown_red =
        quantity.overall() && part_status(finding, result.status) == Status::Regressed;
    if (!quantity.gates || (finding.decision != Decision::Slower && !shown_red)) continue;
    slower.push_back(&finding);
    overall |= quantity.overall() || quantity.name == kTotalKernelTime;
    one_region |= quantity.kind == Quantity::Kind::Region && !quantity.name.starts_with(kWithin);
  }
  std::erase_if(slower, [&](const Finding* finding) {
    return (overall && finding->quantity.kind == Quantity::Kind::Kernel) ||
           (one_region && finding->quantity.name.starts_with(kWithin));
  });
  // A sweep's own sentence speaks for its rows.
  const bool has_sweep =
      result.sweep && std::erase_if(slower, [](const Finding* finding) {
                        return finding->quantity.kind == Quantity::Kind::Metric &&
                               MetricResult{finding->quantity.name}.is_reported();
                      }) > 0;
  if (slower.size() > kMostNamed)
    std::ranges::stable_sort(slower, std::greater(),
                             [](const Finding* finding) { return finding->shift.size.value; });
  std::vector<std::string> causes;
  for (const Finding* finding : slower) {
    if (causes.size() < kMostNamed) causes.push_back(describe(*finding, result));
  }
  if (slower.size() > kMostNamed)
    causes.push_back(fmt::format("{} more", slower.size() - kMostNamed));
  if (has_sweep) causes.insert(causes.begin(), sweep_text(result));
  std::string reason = join(causes, "; ");
  const auto worst = std::ranges::find(result.kernels, Status::Regressed, &KernelResult::status);
  if (overall && worst != result.kernels.end())
    reason += "; led by " + kernel_label(result, worst->name) + phase_suffix(worst->phase);
  if (result.host_is_cause())
    reason += "; the kernels did not slow down with it, so the host or the launches are the cause";
  return reason;
}

}  // namespace kernelgate
