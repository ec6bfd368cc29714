#pragma once

#include <vector>

#include "model/inspection.h"
#include "model/summary.h"
#include "util/io/files.h"

namespace kernelgate {

/// The counters, PC samples and thread traces in a file or folder. Throws Error for a damaged file.
KernelDetails read_details(const fs::path& capture);

/// Total time by HIP call, from a trace or a stats file, even if the capture has no kernels.
std::vector<ApiSummary> read_api_totals(const fs::path& capture);

}  // namespace kernelgate
