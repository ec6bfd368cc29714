#pragma once

// The data of the dashboard's scripts, as report/dashboard/site/types.d.ts describes it. Its shape
// may change in any release.

#include "model/dashboard.h"

namespace kernelgate {

std::string overview_json(const Overview& overview);
std::string page_json(const WorkloadPage& page);

}  // namespace kernelgate
