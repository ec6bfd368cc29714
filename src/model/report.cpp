#include "model/report.h"

#include <algorithm>

namespace kernelgate {

bool WorkloadResult::fails() const {
  const bool new_error = status == Status::Error && !flags.contains(Flag::KnownFailure);
  const bool inaccurate = accuracy == Accuracy::Fail || accuracy == Accuracy::Error;
  return gate && (status == Status::Regressed || new_error || inaccurate);
}

bool WorkloadResult::undecided() const {
  return gate && (status == Status::Inconclusive || status == Status::Missing);
}

Verdict verdict_of(const std::vector<WorkloadResult>& workloads) {
  const auto passed = [](const WorkloadResult& workload) {
    return workload.gate &&
           (workload.status == Status::Pass || workload.status == Status::Improved);
  };
  if (std::ranges::any_of(workloads, &WorkloadResult::fails)) return Verdict::Fail;
  if (std::ranges::any_of(workloads, &WorkloadResult::undecided)) return Verdict::Inconclusive;
  return std::ranges::any_of(workloads, passed) ? Verdict::Pass : Verdict::Inconclusive;
}

}  // namespace kernelgate
