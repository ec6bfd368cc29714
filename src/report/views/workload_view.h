#pragma once

#include "model/report.h"
#include "report/render/document.h"

namespace kernelgate {

/// Why one workload got its status: the evidence, where the time went, and what to do next. `most`
/// bounds the rows of each table.
Document workload_document(const WorkloadResult& workload, size_t most);

}  // namespace kernelgate
