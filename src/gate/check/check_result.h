#pragma once

#include <vector>

#include "gate/check/check.h"
#include "gate/check/sampler.h"
#include "gate/check/workload_check.h"

namespace kernelgate {

/// Turns finished trials into the report and the run.
Checked conclude(const Job& job, std::vector<Trial>& trials, const Examiner& examiner,
                 bool out_of_time);

}  // namespace kernelgate
