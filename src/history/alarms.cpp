#include "history/alarms.h"

#include <algorithm>

#include "util/parsing/numbers.h"

namespace kernelgate {

bool matters(const Change& change, const Identity& workload, const Rules& rules) {
  constexpr double kLeastSlowdown = 0.005;  // Very quiet series show steps that no one cares about.
  return change.change < -kLeastSlowdown && !change.undone && workload.gate &&
         workload.id != kControlId && !rules.for_metric(change.metric.name).ignore;
}

bool fails_since(const Timeline& timeline, int64_t since) {
  const auto works = [](const HistoryPoint& point) {
    return point.outcome == Outcome::Ok && point.accuracy.value_or(Outcome::Ok) == Outcome::Ok;
  };
  const auto worked = std::find_if(timeline.points.rbegin(), timeline.points.rend(), works);
  return worked != timeline.points.rbegin() && worked != timeline.points.rend() &&
         worked.base()->date >= since;
}

void add_control_steps(Change& change, const Timeline& timeline,
                       const std::vector<Change>& control_steps) {
  for (const Change& control : control_steps) {
    if (change.workload != kControlId && control.change * change.change > 0 &&
        control.date > timeline.points[change.range_points[0]].date &&
        control.date <= timeline.points[change.range_points[1]].date)
      change.environment.push_back("the control " + format_change(control.change));
  }
}

}  // namespace kernelgate
