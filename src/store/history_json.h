#pragma once

#include "model/bisection.h"
#include "model/dashboard.h"

namespace kernelgate {

std::string changes_json(const std::vector<Change>& changes, const std::vector<Tracked>& failing);
std::string bisection_json(const Bisection& bisection);

// For the dashboard's scripts, which report/site/types.d.ts describes.
std::string overview_json(const Overview& overview);
std::string page_json(const WorkloadPage& page);

}  // namespace kernelgate
