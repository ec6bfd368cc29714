#pragma once

#include <vector>

#include "gate/check.h"
#include "gate/examiner.h"
#include "gate/trial.h"

namespace kernelgate {

/// Turns finished trials into the report and the run.
Checked conclude(const Job& job, std::vector<Trial>& trials, const Examiner& examiner,
                 bool out_of_time);

}  // namespace kernelgate
