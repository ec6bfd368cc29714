#pragma once

#include <vector>

#include "gate/check/check.h"
#include "gate/check/sampler.h"
#include "gate/check/workload_check.h"

namespace kernelgate {

/// Turns finished trials into the report and the run.
CheckResult conclude(const Job& job, std::vector<WorkloadCheck>& checks, const Sampler& sampler,
                     bool out_of_time);

}  // namespace kernelgate
