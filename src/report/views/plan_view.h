#pragma once

#include <vector>

#include "model/doctor_report.h"
#include "model/run.h"
#include "report/render/document.h"

namespace kernelgate {

Document list_document(const std::vector<Workload>& workloads);

/// The commands that a check would run, and how long it would take going by the baselines.
Document dry_run_document(const Suite& suite, const std::vector<Workload>& workloads,
                          const Target& target, const Baselines& baselines);

Document doctor_document(const DoctorReport& report);

/// What `baseline update` recorded.
Document baselines_document(const std::vector<Baseline>& baselines);

}  // namespace kernelgate
