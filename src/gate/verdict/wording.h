#pragma once

// A verdict in words.

#include <string>

#include "gate/decide/decide.h"
#include "model/report.h"

namespace kernelgate {

/// For a regression: where to look next. `command` is a shell line that runs the workload.
void add_advice(WorkloadResult& result, const std::string& command, bool on_amd_gpu);

/// What turned the workload red, in one sentence.
std::string regression_reason(const WorkloadResult& result, const Findings& findings);

/// Which measure is still open, and how far its interval reaches.
std::string describe_doubt(const Finding& finding);

/// The open finding that comes closest to a regression. There must be one that is open.
const Finding& most_doubtful(const Findings& findings);

}  // namespace kernelgate
