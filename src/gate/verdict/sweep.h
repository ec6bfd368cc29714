#pragma once

#include "model/report.h"

namespace kernelgate {

/// The workload's rows as one result. Nothing for a few metrics, which are better read one by one.
std::optional<Sweep> sweep_of(const WorkloadResult& workload);

/// How many rows are slower and faster, their mean, and the worst. The workload must have a sweep.
std::string sweep_text(const WorkloadResult& workload);

}  // namespace kernelgate
