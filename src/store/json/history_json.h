#pragma once

#include "model/bisection.h"
#include "model/dashboard.h"

namespace kernelgate {

std::string changes_json(const std::vector<Change>& changes,
                         const std::vector<WorkloadKey>& failing,
                         const std::vector<Incident>& incidents);
std::string bisection_json(const Bisection& bisection);

// The data of the dashboard's scripts, as report/dashboard/site/types.d.ts describes it. Its shape
// may change in any release.
std::string overview_json(const Overview& overview);
std::string page_json(const WorkloadPage& page);

}  // namespace kernelgate
