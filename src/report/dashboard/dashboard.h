#pragma once

#include "model/dashboard.h"

namespace kernelgate {

OverviewRow overview_row(const WorkloadPage& page);

/// The pages, styles and scripts, by file name. These files are the same for every history.
std::map<std::string, std::string> site_files();

/// Adds the incidents, and gives each workload the state that they imply.
void add_incidents(Overview& overview, std::vector<Incident> incidents);

/// Counts the open incidents and the failing workloads.
std::string badge_svg(const Overview& overview);

}  // namespace kernelgate
