#include "history/alarms.h"

#include <algorithm>

#include "util/parsing/numbers.h"

namespace kernelgate {
namespace {

bool has_failed(const HistoryPoint& point) {
  return point.outcome == Outcome::Error || point.accuracy.value_or(Outcome::Ok) != Outcome::Ok;
}

}  // namespace

std::string accepted_reason(const Change& change, const Timeline& timeline) {
  if (change.kind != ChangeKind::Step || change.change >= 0 ||
      measure_of(change.metric) == Measure::Other)
    return "";
  for (size_t i = change.range_points[0] + 1; i <= change.range_points[1]; ++i) {
    for (const Acceptance& acceptance : timeline.points[i].acceptances) {
      if (-change.change <= acceptance.most) return acceptance.reason;
    }
  }
  return "";
}

bool matters(const Change& change, const Identity& workload, const Rules& rules) {
  constexpr double kLeastSlowdown = 0.005;  // Very quiet series show steps that no one cares about.
  return change.change < -kLeastSlowdown && !change.undone && change.accepted.empty() &&
         workload.gate && workload.id != kControlId && !rules.for_metric(change.metric.name).ignore;
}

bool is_failing(const Timeline& timeline) {
  return !timeline.points.empty() && has_failed(timeline.points.back());
}

bool fails_since(const Timeline& timeline, int64_t since) {
  const auto& points = timeline.points;
  const auto worked = std::find_if(points.rbegin(), points.rend(), [](const HistoryPoint& point) {
    return point.outcome == Outcome::Ok && !has_failed(point);
  });
  return is_failing(timeline) && worked != points.rend() &&
         std::find_if(worked.base(), points.end(), has_failed)->date >= since;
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
