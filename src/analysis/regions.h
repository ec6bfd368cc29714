#pragma once

#include <optional>
#include <span>
#include <string>

#include "analysis/busy.h"
#include "model/summary.h"

namespace kernelgate {

/// The region that holds the most kernel time, nested ranges included. The workload presumably
/// reports this region's speed.
struct MainRegion {
  std::string name;
  double busy_share = 0;
};

/// The times at which `add_regions` asks about the busy time.
std::vector<int64_t> region_borders(const Trace& trace, const Selection& selection);

/// Fills in the summary's regions, unranged time and coverage. The summary must already hold its
/// total kernel and copy time.
std::optional<MainRegion> add_regions(Summary& summary, const Trace& trace,
                                      std::span<const Ownership> owners, const Selection& selection,
                                      const BusyTime& busy, bool group);

}  // namespace kernelgate
