#pragma once

#include "model/run.h"
#include "report/render/document.h"

namespace kernelgate {

/// The commands that a check would run, and the check's duration as estimated from the baselines.
Document dry_run_document(const Suite& suite, const std::vector<Workload>& workloads,
                          const Target& target, const Baselines& baselines);

}  // namespace kernelgate
