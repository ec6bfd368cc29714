#include "model/report.h"

#include <algorithm>

namespace kernelgate {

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
