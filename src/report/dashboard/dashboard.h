#pragma once

#include "model/dashboard.h"

namespace kernelgate {

OverviewRow overview_row(const WorkloadPage& page);

/// The pages, styles and scripts, by file name. These files are the same for every history.
std::map<std::string, std::string> site_files();

/// A badge that counts the workloads that got slower or failed in the two weeks up to `latest`.
std::string badge_svg(const Overview& overview, int64_t latest);

}  // namespace kernelgate
