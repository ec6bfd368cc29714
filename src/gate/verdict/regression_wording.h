#pragma once

// A regression in words. The result must have its rows of metrics and kernels.

#include <string>

#include "gate/decide/decide.h"
#include "model/report.h"

namespace kernelgate {

/// The finding's change in speed, as the workload's rows give it.
double shown_change(const Finding& finding, const WorkloadResult& result);

/// Says what turned the workload red, in one sentence.
std::string regression_reason(const WorkloadResult& result, const Findings& findings);

/// Tells the author of a regression where to look next on an AMD GPU. `command` is a shell line
/// that runs the workload.
void add_advice(WorkloadResult& result, const std::string& command);

}  // namespace kernelgate
