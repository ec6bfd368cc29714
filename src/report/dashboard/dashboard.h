#pragma once

#include <map>
#include <string>

#include "model/dashboard.h"

namespace kernelgate {

OverviewRow overview_row(const WorkloadPage& page);

/// The pages, styles and scripts, by file name. They are the same for every history.
std::map<std::string, std::string> site_files();

/// Counts the workloads that got slower or fail, in the two weeks up to `latest`.
std::string badge_svg(const Overview& overview, int64_t latest);

}  // namespace kernelgate
