#pragma once

#include "model/doctor_report.h"
#include "util/io/files.h"

namespace kernelgate {

/// Gates a small known workload under the real profiler, unchanged and then slowed, in `folder`.
/// Adds a finding for each step up to the first problem. Runs nothing if `report` already has a
/// problem.
void add_self_test(DoctorReport& report, const fs::path& folder);

}  // namespace kernelgate
