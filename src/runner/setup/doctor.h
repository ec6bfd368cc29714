#pragma once

#include "model/doctor_report.h"
#include "model/suite.h"
#include "runner/runner.h"

namespace kernelgate {

/// Whether this machine can measure the suite for the target, without running any of it. With no
/// workloads, whether it can run something under rocprofv3.
DoctorReport examine_runner(const Suite& suite, const std::vector<Workload>& workloads,
                            const Target& target, Runner& runner);

}  // namespace kernelgate
