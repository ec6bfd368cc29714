#pragma once

#include "model/run.h"
#include "report/render/document.h"

namespace kernelgate {

/// What `baseline update` recorded.
Document baselines_document(const std::vector<Baseline>& baselines);

}  // namespace kernelgate
