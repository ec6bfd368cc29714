#pragma once

#include "model/summary.h"
#include "report/render/document.h"

namespace kernelgate {

/// `most` bounds the rows of each table.
Document summary_document(const Summary& summary, size_t most);

Document advice_document(const std::vector<Advice>& advice);

}  // namespace kernelgate
