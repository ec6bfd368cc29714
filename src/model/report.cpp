#include "model/report.h"

#include <algorithm>

namespace kernelgate {

std::optional<TimeChange> WorkloadResult::kernel_time() const {
  if (!change || kernels.empty()) return std::nullopt;
  TimeChange sum;
  for (const KernelResult& kernel : kernels) {
    if (!kernel.phase.empty() || kernel.status == Status::Ignored) continue;
    sum.base_ns += kernel.base_ns;
    sum.new_ns += kernel.new_ns;
  }
  // With several GPUs, the total also holds the wait for the slowest.
  const auto total = std::ranges::find(metrics, kKernelTime, &MetricResult::name);
  if (total != metrics.end() && total->base && total->now)
    sum = {.base_ns = *total->base, .new_ns = *total->now};
  sum.delta_ns = sum.new_ns - sum.base_ns;
  return sum;
}

bool WorkloadResult::host_is_cause() const {
  const auto total = std::ranges::find(metrics, kKernelTime, &MetricResult::name);
  if (total == metrics.end() || total == metrics.begin()) return false;
  const MetricResult& first = metrics.front();
  return (first.status == Status::Regressed || first.accepted) &&
         measure_of(first.metric()) != Measure::Other && total->status != Status::Regressed &&
         total->change.value_or(0) > first.change.value_or(0) / 2 &&
         std::ranges::none_of(kernels, &KernelResult::is_blamed);
}

bool WorkloadResult::is_unconfirmed_loss() const {
  const auto looks_worse = [](const MetricResult& metric) {
    return metric.status == Status::Inconclusive && metric.change.value_or(0) < 0 &&
           std::abs(change_of_figure(*metric.change, metric.better)) > metric.tolerance;
  };
  return undecided() && flags.contains(Flag::Unconfirmed) &&
         (std::ranges::any_of(metrics, looks_worse) ||
          std::ranges::any_of(kernels, [](const KernelResult& kernel) {
            return kernel.status == Status::Inconclusive && kernel.delta_ns > 0;
          }));
}

bool WorkloadResult::has_new_failure() const {
  return status == Status::Error && !flags.contains(Flag::KnownFailure);
}

bool WorkloadResult::is_inaccurate() const {
  return accuracy == Accuracy::Fail || accuracy == Accuracy::Error;
}

bool WorkloadResult::fails() const {
  return gate && (status == Status::Regressed || has_new_failure() || is_inaccurate());
}

bool WorkloadResult::undecided() const {
  return gate && (status == Status::Inconclusive || status == Status::Missing);
}

Verdict verdict_of(const std::vector<WorkloadResult>& workloads) {
  const auto passed = [](const WorkloadResult& workload) {
    return workload.gate && (workload.passed() || workload.status == Status::Skipped);
  };
  if (std::ranges::any_of(workloads, &WorkloadResult::fails)) return Verdict::Fail;
  if (std::ranges::any_of(workloads, &WorkloadResult::undecided)) return Verdict::Inconclusive;
  return std::ranges::any_of(workloads, passed) ? Verdict::Pass : Verdict::Inconclusive;
}

bool is_only_noise(const std::vector<WorkloadResult>& workloads) {
  return std::ranges::any_of(workloads, &WorkloadResult::undecided) &&
         std::ranges::all_of(workloads, [](const WorkloadResult& workload) {
           return !workload.undecided() || workload.only_noise;
         });
}

}  // namespace kernelgate
