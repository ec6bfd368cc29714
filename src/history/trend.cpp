#include "history/trend.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "gate/kernels/kernel_time.h"
#include "gate/verdict/result_rows.h"
#include "stats/descriptive.h"
#include "stats/steps.h"
#include "util/text.h"

namespace kernelgate {
namespace {

constexpr size_t kRecentPoints = 5;

/// The values that say something of the code, on a scale where noise is even.
struct Values {
  std::vector<size_t> points;
  std::vector<double> scaled;
  bool logarithmic;

  Values(const Timeline& timeline, const Series& series, int64_t before = INT64_MAX)
      : logarithmic(series.is_positive()) {
    for (size_t i = 0; i < timeline.points.size(); ++i) {
      const auto value = series.values[i];
      const HistoryPoint& point = timeline.points[i];
      if (!value || point.disturbed || point.date >= before || (logarithmic && *value == 0))
        continue;
      points.push_back(i);
      scaled.push_back(logarithmic ? std::log(*value) : *value);
    }
  }

  [[nodiscard]] double value(double level) const { return logarithmic ? std::exp(level) : level; }
  [[nodiscard]] std::span<const double> between(size_t from, size_t to) const {
    return std::span(scaled).subspan(from, to - from);
  }
  [[nodiscard]] std::span<const double> latest(size_t most, size_t from = 0) const {
    return std::span(scaled).last(std::min(most, scaled.size() - from));
  }
};

double change_between(double before, double after, Better better) {
  if (better == Better::Lower) std::swap(before, after);
  if (before > 0 && after > 0) return after / before - 1;
  return (after - before) / std::max(std::abs(before), std::abs(after));
}

Change change_at(const Timeline& timeline, const Series& series, const Values& values,
                 const Step& step) {
  const auto point = [&](size_t index) { return timeline.points[values.points[index]]; };
  Change change{.target = timeline.workload.target,
                .workload = timeline.workload.id,
                .metric = series.metric,
                .point = values.points[step.at],
                .commit = point(step.at).commit,
                .subject = point(step.at).subject,
                .date = point(step.at).date,
                .range_points = {values.points[step.earliest - 1], values.points[step.latest]},
                .range = {point(step.earliest - 1).commit, point(step.latest).commit},
                .before = values.value(step.before),
                .after = values.value(step.after)};
  for (size_t end = 0; end < 2; ++end)
    change.moments.at(end) = moment_of(timeline.points[change.range_points.at(end)]);
  change.change = change_between(change.before, change.after, series.metric.better);
  for (size_t i = change.range_points[0] + 1; i <= change.range_points[1]; ++i) {
    for (auto& text : environment_changes(timeline, i)) {
      if (std::ranges::count(change.environment, text) == 0)
        change.environment.push_back(std::move(text));
    }
  }
  return change;
}

/// The drift from the level at the pin to the latest level, if that is worse by more than the
/// tolerance and noise, even without the steps since then.
std::optional<Change> drift_of(const Timeline& timeline, const Series& series, const Values& values,
                               const std::vector<Step>& steps, const Pin& pin, double tolerance) {
  constexpr size_t kFewest = 3;
  const auto point = [&](size_t index) { return timeline.points[values.points[index]]; };
  size_t end = 0;  // Past the last point of the pinned release.
  bool exact = false;
  for (size_t i = 0; i < values.points.size(); ++i) {
    const bool is_pin = point(i).commit == pin.commit;
    if (is_pin || (!exact && point(i).date <= pin.date)) end = i + 1;
    exact = exact || is_pin;
  }
  if (end == 0) end = kFewest;  // The series is younger than the pin.
  if (end + kFewest > values.scaled.size()) return std::nullopt;
  size_t first = end - std::min(end, kRecentPoints);
  double by_steps = 0;
  for (const Step& step : steps) {
    if (step.at < end) first = std::max(first, step.at);
    if (step.at >= end) by_steps += step.after - step.before;
  }
  const auto then = values.between(first, end);
  const auto now = values.latest(kRecentPoints, end);
  const size_t last = values.scaled.size() - 1;
  const auto loss_at = [&](double level) {
    return -change_between(values.value(median(then)), values.value(level), series.metric.better);
  };
  // It is dated by the run from which it has been beyond the tolerance.
  size_t at = last;
  while (at > end &&
         loss_at(median(values.between(at - std::min(at, kRecentPoints), at))) > tolerance)
    --at;
  Change drift = change_at(timeline, series, values, {at, end, last, median(then), median(now)});
  drift.kind = ChangeKind::Drift;
  // Three errors of a difference of medians.
  const double doubt =
      3.75 * point_noise(values.scaled) *
      std::sqrt(1 / static_cast<double>(then.size()) + 1 / static_cast<double>(now.size()));
  if (drift.change >= -tolerance || loss_at(median(now) - by_steps) <= tolerance ||
      std::abs(median(now) - median(then)) <= doubt)
    return std::nullopt;
  return drift;
}

/// The latest runs, if they all lie clearly on one side of the level that held since `from`.
std::optional<Step> unconfirmed_step(const Timeline& timeline, const Series& series,
                                     const Values& values, size_t from, double tolerance) {
  constexpr size_t kMostRuns = 10;
  constexpr size_t kFewestBefore = 3;
  constexpr size_t kLately = 60;
  constexpr double kDeviations = 5;
  const size_t count = values.scaled.size();
  const auto level_before = [&](size_t at) {
    return median(values.between(std::max(from, at - std::min(at, kMostRuns)), at));
  };
  for (size_t at = std::max(from + kFewestBefore, count - std::min(count, kMostRuns));
       at < count && values.logarithmic; ++at) {
    const double level = level_before(at);
    const auto earlier = values.between(at - std::min(at, kLately), at);
    const double sign = values.scaled.back() < level ? -1 : 1;
    double spike = 0;
    for (size_t i = at - earlier.size() + 1; i < at; ++i) {
      if (i != from) spike = std::max(spike, sign * (values.scaled[i] - values.scaled[i - 1]));
    }
    const double usual = std::max(std::log1p(tolerance), kDeviations * point_noise(earlier));
    const auto is_clear = [&](size_t i) {
      const int executions = timeline.points[values.points[i]].executions;
      const double own = executions > 1 && !series.noise.empty()
                             ? kDeviations * series.noise[values.points[i]] / std::sqrt(executions)
                             : 0;
      // A value without executions behind it must also be far beyond any earlier spike.
      return sign * (values.scaled[i] - level) >
             std::max({usual, own, executions > 1 ? 0 : 2 * spike});
    };
    size_t end = at;
    while (end < count && is_clear(end)) ++end;
    if (end < count) continue;
    // In a young series, the first runs after a cliff were taken for the level before it.
    const double after = median(values.between(at, count));
    const double before = at - from > kMostRuns ? level : values.scaled[from];
    while (at > from + 1 && std::abs(values.scaled[at - 1] - after) < std::abs(before - after) / 4)
      --at;
    return Step{at, at, at, level_before(at), median(values.between(at, count))};
  }
  return std::nullopt;
}

/// Whether `level` takes a step back, but for what the tolerance or the noise hides.
bool is_back(const Values& values, const Step& step, double level, double tolerance) {
  const double size = step.after - step.before;
  const double hidden = std::max(tolerance * (values.logarithmic ? 1 : std::abs(step.before)),
                                 3 * point_noise(values.scaled));
  return (size < 0 ? step.before - level : level - step.before) <
         std::min(std::abs(size) / 2, hidden);
}

std::vector<Plateau> plateaus_of(const Values& values, const std::vector<Step>& steps) {
  std::vector<Plateau> plateaus;
  for (size_t i = 0, from = 0; i <= steps.size() && !values.scaled.empty(); ++i) {
    const size_t to = i < steps.size() ? steps[i].at : values.scaled.size();
    const auto stretch = values.between(from, to);
    const double reach = 2 * std::max(robust_deviation(stretch), point_noise(stretch));
    plateaus.push_back({values.points[from], values.points[to - 1],
                        values.value(median(stretch) - reach),
                        values.value(median(stretch) + reach)});
    from = to;
  }
  return plateaus;
}

/// A step's place and size can move a little as more points come.
bool is_same_change(const Change& change, const Change& earlier) {
  constexpr size_t kSlack = 3;
  constexpr double kLeastOfIt = 0.4;
  return earlier.kind == change.kind && earlier.change / change.change > kLeastOfIt &&
         earlier.range_points[0] < change.range_points[1] + kSlack &&
         change.range_points[0] < earlier.range_points[1] + kSlack;
}

Trend trend_in(const Timeline& timeline, const Series& series, int64_t before,
               const std::optional<Pin>& pin, double tolerance) {
  const Values values(timeline, series, before);
  const auto steps = find_steps(values.scaled);
  Trend trend{.plateaus = plateaus_of(values, steps)};
  auto all = steps;
  if (const auto step = unconfirmed_step(timeline, series, values,
                                         steps.empty() ? 0 : steps.back().at, tolerance)) {
    all.push_back(*step);
    trend.unconfirmed = change_at(timeline, series, values, *step);
    trend.unconfirmed->unconfirmed_runs = values.scaled.size() - step->at;
  }
  for (const Step& step : steps) {
    const double latest = median(values.latest(kRecentPoints, steps.back().at));
    Change& change = trend.changes.emplace_back(change_at(timeline, series, values, step));
    change.undone =
        &step != &steps.back() &&
        (latest - std::midpoint(step.before, step.after)) * (step.after - step.before) < 0;
    change.recovered = std::ranges::any_of(all, [&](const Step& later) {
      return later.at > step.at && is_back(values, step, later.after, tolerance);
    });
  }
  if (auto drift = pin ? drift_of(timeline, series, values, all, *pin, tolerance) : std::nullopt)
    trend.changes.push_back(std::move(*drift));
  return trend;
}

}  // namespace

Trend trend_of(const Timeline& timeline, const Series& series, const Rules& rules,
               const TrendSettings& settings) {
  const double tolerance = rules.for_metric(series.metric.name).slowdown;
  Trend trend = trend_in(timeline, series, INT64_MAX, settings.pin, tolerance);
  if ((trend.changes.empty() && !trend.unconfirmed) || !settings.new_from) return trend;
  const Trend earlier = trend_in(timeline, series, *settings.new_from, settings.pin, tolerance);
  const auto mark_if_new = [&](Change& change) {
    change.is_new = std::ranges::none_of(
        earlier.changes, [&](const Change& other) { return is_same_change(change, other); });
    change.is_first_seen =
        change.is_new && !(earlier.unconfirmed && is_same_change(change, *earlier.unconfirmed));
  };
  std::ranges::for_each(trend.changes, mark_if_new);
  if (trend.unconfirmed) mark_if_new(*trend.unconfirmed);
  return trend;
}

const HistoryPoint* latest_with_details(const Timeline& timeline) {
  const auto latest = std::find_if(timeline.points.rbegin(), timeline.points.rend(),
                                   [](const HistoryPoint& point) { return point.has_details; });
  return latest == timeline.points.rend() ? nullptr : &*latest;
}

void recount_kernel_time(Timeline& timeline, const Rules& rules, const PointDetails& details) {
  const auto series = std::ranges::find(timeline.series, kKernelTime,
                                        [](const Series& each) { return each.metric.name; });
  const HistoryPoint* latest = latest_with_details(timeline);
  if (series == timeline.series.end() || latest == nullptr) return;
  bool differs = false;
  const auto recount = [&](const HistoryPoint& point) -> std::optional<double> {
    const auto profile = details(point).value_or(Baseline{}).typical.measured();
    if (!profile) return std::nullopt;
    const double ns = kernel_time_ns(*profile, rules);
    differs = differs || ns != profile->kernel_ns();
    return ns;
  };
  // Reading every run's kernels is slow, and most workloads have one rank and ignore nothing.
  recount(*latest);
  if (!differs && !rules.ignores_some_kernel()) return;
  std::vector<std::optional<double>> values;
  std::ranges::transform(timeline.points, std::back_inserter(values), recount);
  if (differs) series->values = std::move(values);
}

void add_moved_kernels(Change& change, const Timeline& timeline, const Rules& rules,
                       const PointDetails& details) {
  constexpr size_t kRunsEachSide = 3;
  constexpr size_t kMostKernels = 5;
  constexpr double kLeastShare = 0.05;
  const auto samples = [&](size_t point, bool forward) {
    std::vector<Sample> found;
    for (size_t tried = 0; tried < kRunsEachSide && point < timeline.points.size();
         ++tried, forward ? ++point : --point) {
      const HistoryPoint& at = timeline.points[point];
      auto baseline = at.has_details && !at.disturbed ? details(at) : std::nullopt;
      if (baseline && baseline->typical.whole) found.push_back(std::move(baseline->typical));
    }
    return found;
  };
  const auto before = samples(change.range_points[0], false);
  const auto after = samples(change.range_points[1], change.kind == ChangeKind::Step);
  if (before.empty() || after.empty()) return;
  WorkloadResult result;
  add_kernels(result, rules, {}, {rules, {before, after}});
  std::erase_if(result.kernels, [](const KernelResult& row) { return !row.phase.empty(); });
  if (change.change > 0) std::ranges::reverse(result.kernels);
  double total_ns = 0;
  for (const KernelResult& kernel : result.kernels) total_ns += kernel.base_ns;
  // The time that kernels would have added if they were the whole cause.
  const double expected_ns = total_ns * (1 / (1 + change.change) - 1);
  for (KernelResult& kernel : result.kernels) {
    if (change.kernels.size() < kMostKernels && kernel.delta_ns / expected_ns >= kLeastShare)
      change.kernels.push_back(std::move(kernel));
  }
}

std::vector<std::string> environment_changes(const Timeline& timeline, size_t point) {
  constexpr size_t kReach = 8;
  const auto& points = timeline.points;
  std::vector<std::string> changes;
  if (point == 0 || points[point].environment == points[point - 1].environment) return changes;
  const size_t from = point - std::min(point, kReach);
  const size_t to = std::min(point + kReach, points.size());
  for (size_t place = 0; place < split(points[point].environment, '|').size(); ++place) {
    const auto part = [&](size_t i) {
      const auto parts = split(points[i].environment, '|');
      return place < parts.size() && parts[place] != "unknown" ? parts[place] : "";
    };
    size_t switches = 0;
    for (size_t i = from + 1; i < to; ++i) switches += part(i) != part(i - 1) ? 1 : 0;
    const bool fleeting = switches > 2 && 3 * switches > to - from;
    if (!fleeting && part(point) != part(point - 1) && !part(point).empty() &&
        !part(point - 1).empty())
      changes.push_back(std::string(part(point - 1)) + " → " + std::string(part(point)));
  }
  return changes;
}

std::optional<double> day_to_day_noise(const Timeline& timeline, const Series& series) {
  constexpr size_t kLately = 60;
  const Values values(timeline, series);
  if (!values.logarithmic || values.scaled.size() < kRecentPoints) return std::nullopt;
  return point_noise(values.latest(kLately));
}

std::set<int64_t> spiking_runs(const Timeline& timeline, double tolerance, bool latest_too) {
  constexpr size_t kLongestSpike = 2;
  std::set<int64_t> runs;
  if (timeline.series.empty()) return runs;
  const Values values(timeline, timeline.series.front());
  const size_t count = values.scaled.size();
  const double far = std::max(std::log1p(tolerance), 4 * point_noise(values.scaled));
  for (size_t i = 2; i < count; ++i) {
    const double level = median(values.between(i - std::min(i, kRecentPoints), i));
    const auto near = [&](double value) { return std::abs(value - level) <= far; };
    const auto next = values.between(i + 1, std::min(i + 1 + kLongestSpike, count));
    if (!near(values.scaled[i]) &&
        (std::ranges::any_of(next, near) || (latest_too && next.empty())))
      runs.insert(timeline.points[values.points[i]].run);
  }
  return runs;
}

}  // namespace kernelgate
