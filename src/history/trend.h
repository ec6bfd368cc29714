#pragma once

// Reading a workload's timeline.

#include "gate/rules.h"
#include "model/history.h"

namespace kernelgate {

/// A release that drift is measured from.
struct Pin {
  std::string commit;
  int64_t date = 0;  ///< Stands in for the commit if a workload was not measured there.
};

struct TrendSettings {
  std::optional<Pin> pin;
  /// A change is new if what was measured before this time did not show the change.
  std::optional<int64_t> new_from;
};

Trend trend_of(const Timeline& timeline, const Series& series, const Rules& rules,
               const TrendSettings& settings);

/// Gives a run's figures and kernels, or nothing if the history does not keep them.
using PointDetails = std::function<std::optional<Baseline>(const HistoryPoint&)>;

/// Null if the history keeps the details of none of the timeline's runs.
const HistoryPoint* latest_with_details(const Timeline& timeline);

/// The history stores the plain sum of the kernels, because rules change. This turns that series
/// into the kernel time that gates. Where the two differ, runs without details lose their value.
void recount_kernel_time(Timeline& timeline, const Rules& rules, const PointDetails& details);

/// Adds the kernels that moved most across the change.
void add_moved_kernels(Change& change, const Timeline& timeline, const Rules& rules,
                       const PointDetails& details);

/// "old → new" for each part of the environment that changed at this point. A part that
/// changes all the time is left out.
std::vector<std::string> environment_changes(const Timeline& timeline, size_t point);

/// The relative deviation of one run from the level, lately. Nothing for too few runs.
std::optional<double> day_to_day_noise(const Timeline& timeline, const Series& series);

/// The runs in which the first metric was far off the level that the runs around them agree on.
/// The latest run could as well be a step, so it is only listed with `latest_too`.
std::set<int64_t> spiking_runs(const Timeline& timeline, double tolerance, bool latest_too);

}  // namespace kernelgate
