#pragma once

#include <vector>

#include "gate/check/sampler.h"

namespace kernelgate {

/// Completes each workload's evidence, has it judged, and assembles the report and the run.
/// `stop` says why the workloads that are still open were not measured further.
CheckResult conclude(const CheckJob& job, std::vector<WorkloadCheck>& checks,
                     const Sampler& sampler, Stop stop);

}  // namespace kernelgate
