#pragma once

#include "model/inspection.h"
#include "report/render/document.h"

namespace kernelgate {

/// `most` bounds the rows of each table.
Document inspection_document(const Inspection& inspection, size_t most);

}  // namespace kernelgate
