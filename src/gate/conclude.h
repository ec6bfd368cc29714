#pragma once

#include <vector>

#include "gate/check.h"
#include "gate/examiner.h"
#include "gate/trial.h"

namespace kernelgate {

/// Turns finished trials into the report and the run.
Checked conclude(const Job& job, std::vector<Trial>& trials, const Examiner& examiner,
                 bool out_of_time);

Status status_of(Call call);

/// Which measure is still open, and how far its interval reaches.
std::string describe_doubt(const Finding& finding);

/// The open finding that comes closest to a regression. There must be one that is open.
const Finding& most_doubtful(const Findings& findings);

}  // namespace kernelgate
