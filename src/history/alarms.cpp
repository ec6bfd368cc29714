#include "history/alarms.h"

#include <algorithm>
#include <ranges>

#include "util/parsing/dates.h"
#include "util/parsing/numbers.h"

namespace kernelgate {
namespace {

bool has_crashed(const HistoryPoint& point) {
  return point.outcome == Outcome::Error;
}

bool has_failed(const HistoryPoint& point) {
  return has_crashed(point) || point.accuracy.value_or(Outcome::Ok) != Outcome::Ok;
}

/// A target that has no runs at all is given longer, since each target has its own schedule.
bool has_missed_its_turn(const std::vector<HistoryPoint>& points, const std::vector<size_t>& made,
                         const LatestRuns& latest) {
  constexpr int64_t kHalfDay = kSecondsPerDay / 2;
  constexpr size_t kRecentRuns = 10;
  int64_t last = 0;
  int64_t longest_gap = 0;
  for (size_t i = made.size() - std::min(made.size(), kRecentRuns); i < made.size(); ++i) {
    const int64_t date = points[made[i]].date;
    last = std::max(last, date);
    if (i > 0) longest_gap = std::max(longest_gap, date - points[made[i - 1]].date);
  }
  return made.size() > 1 &&
         (latest.of_target.date - last > std::max(kHalfDay, longest_gap * 3 / 4) ||
          latest.anywhere - last > 2 * std::max(2 * kHalfDay, longest_gap));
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

std::optional<Change> present_trouble(const Timeline& timeline, const LatestRuns& latest) {
  const auto& points = timeline.points;
  std::vector<size_t> made;  // A run that the runner could not make says nothing of the workload.
  for (size_t i = 0; i < points.size(); ++i) {
    if (points[i].outcome != Outcome::Unavailable) made.push_back(i);
  }
  if (made.empty()) return std::nullopt;
  const auto trouble = [&](ChangeKind kind, size_t good, size_t bad) {
    return Change{.kind = kind,
                  .target = timeline.workload.target,
                  .workload = timeline.workload.id,
                  .point = bad,
                  .commit = points[bad].commit,
                  .date = points[bad].date,
                  .range_points = {good, bad},
                  .range = {points[good].commit, points[bad].commit},
                  .change = -1,
                  .moments = {moment_of(points[good]), moment_of(points[bad])}};
  };
  if (has_missed_its_turn(points, made, latest)) {
    Change silence = trouble(ChangeKind::Silence, made.back(), made.back());
    silence.range[1] = latest.commit;
    silence.moments[1] = latest.of_target;
    return silence;
  }
  if (!has_failed(points[made.back()])) return std::nullopt;
  // A crash is news even if the results were wrong before it, but it does not end their being
  // wrong.
  const bool is_crash = has_crashed(points[made.back()]);
  size_t good = made.back();
  size_t bad = good;
  for (const size_t earlier : std::views::reverse(made)) {
    good = earlier;
    if (!(is_crash ? has_crashed : has_failed)(points[good])) break;
    if (has_crashed(points[good]) == is_crash) bad = good;
  }
  return trouble(is_crash ? ChangeKind::Crash : ChangeKind::Accuracy, good, bad);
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
