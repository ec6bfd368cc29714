#pragma once

#include "model/bisection.h"
#include "model/history.h"
#include "report/render/document.h"

namespace kernelgate {

/// `changes` come newest first, and `most` bounds the rows.
Document changes_document(const std::vector<Change>& changes,
                          const std::vector<WorkloadKey>& failing, size_t most);

Document bisection_document(const Bisection& bisection);

}  // namespace kernelgate
