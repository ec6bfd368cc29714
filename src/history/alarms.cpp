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

bool is_setback(const Change& change, const Identity& workload, const Rules& rules) {
  constexpr double kLeastSlowdown = 0.005;  // Very quiet series show steps that no one cares about.
  return change.change < -kLeastSlowdown && workload.gate && workload.id != kControlId &&
         !rules.for_metric(change.metric.name).ignore;
}

std::optional<Change> present_trouble(const Timeline& timeline, Moment latest,
                                      const std::string& latest_commit) {
  constexpr int64_t kHalfDay = int64_t{12} * 60 * 60;
  constexpr size_t kRecentRuns = 10;
  const auto& points = timeline.points;
  if (points.empty()) return std::nullopt;
  int64_t last = 0;
  int64_t longest_gap = 0;
  for (size_t i = points.size() - std::min(points.size(), kRecentRuns); i < points.size(); ++i) {
    last = std::max(last, points[i].date);
    if (i > 0) longest_gap = std::max(longest_gap, points[i].date - points[i - 1].date);
  }
  const bool is_silent =
      points.size() > 1 && latest.date - last > std::max(kHalfDay, longest_gap * 3 / 4);

  // A run that the runner could not make neither ends a failure nor narrows its range.
  size_t first_bad = points.size();
  size_t good = points.size() - 1;
  for (; good > 0 && (has_failed(points[good]) || points[good].outcome == Outcome::Unavailable);
       --good) {
    if (has_failed(points[good])) first_bad = good;
  }
  if (has_failed(points[good])) first_bad = good;
  if (!is_silent && first_bad == points.size()) return std::nullopt;
  if (is_silent) first_bad = good = points.size() - 1;
  const HistoryPoint& bad = points[first_bad];
  Change trouble{.kind = bad.outcome == Outcome::Error ? ChangeKind::Crash : ChangeKind::Accuracy,
                 .target = timeline.workload.target,
                 .workload = timeline.workload.id,
                 .point = first_bad,
                 .commit = bad.commit,
                 .date = bad.date,
                 .range_points = {good, first_bad},
                 .range = {points[good].commit, bad.commit},
                 .change = -1,
                 .moments = {moment_of(points[good]), moment_of(bad)}};
  if (!is_silent) return trouble;
  trouble.kind = ChangeKind::Silence;
  trouble.range[1] = latest_commit;
  trouble.moments[1] = latest;
  return trouble;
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
