#pragma once

#include "model/doctor_report.h"
#include "model/suite.h"
#include "runner/runner.h"

namespace kernelgate {

/// Checks whether this machine can measure the suite for the target, without running a workload.
/// With no workloads, checks whether the machine can run a program under rocprofv3.
DoctorReport examine_runner(const Suite& suite, const std::vector<Workload>& workloads,
                            const Target& target, Runner& runner);

}  // namespace kernelgate
