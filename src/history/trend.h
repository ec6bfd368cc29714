#pragma once

// Reading a workload's timeline.

#include <functional>

#include "gate/rules.h"
#include "model/history.h"

namespace kernelgate {

/// A release that drift is measured from.
struct Pin {
  std::string commit;
  int64_t date = 0;  ///< Stands in for the commit where a workload was not measured at it.
};

struct TrendSettings {
  std::optional<Pin> pin;
  /// A change is new if what was measured before this did not show it.
  std::optional<int64_t> new_from;
};

Trend trend_of(const Timeline& timeline, const Series& series, const Rules& rules,
               const TrendSettings& settings);

/// Nothing for a visit whose details are not kept.
using PointDetails = std::function<std::optional<Baseline>(const HistoryPoint&)>;

/// Adds the kernels that moved most across the change.
void add_moved_kernels(Change& change, const Timeline& timeline, const Rules& rules,
                       const PointDetails& details);

/// "old → new" for each part of the environment that changed at this visit, unless it always does.
std::vector<std::string> environment_changes(const Timeline& timeline, size_t point);

/// The relative deviation of one run from the level, lately. Nothing if there are too few.
std::optional<double> day_to_day_noise(const Timeline& timeline, const Series& series);

/// The runs in which the first metric was far off the level that the runs around them agree on.
/// At the end of a timeline there is no telling a spike from a step, unless `latest_too`.
std::set<int64_t> spiking_runs(const Timeline& timeline, double tolerance, bool latest_too);

}  // namespace kernelgate
