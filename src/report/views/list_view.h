#pragma once

#include "model/suite.h"
#include "report/render/document.h"

namespace kernelgate {

Document list_document(const std::vector<Workload>& workloads);

}  // namespace kernelgate
