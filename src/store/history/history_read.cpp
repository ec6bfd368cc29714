#include <algorithm>
#include <unordered_map>

#include "store/history/history.h"
#include "store/history/records.h"
#include "util/error.h"
#include "util/parsing/dates.h"

namespace kernelgate {
namespace {

std::unordered_map<int64_t, size_t> points_by_run(const Timeline& timeline) {
  std::unordered_map<int64_t, size_t> places;
  for (const HistoryPoint& point : timeline.points) places.emplace(point.run, places.size());
  return places;
}

/// A definition that changed can move results as a new ROCm can, so it joins the environment.
std::string with_definition(std::string environment, std::string_view definition) {
  constexpr ptrdiff_t kOtherParts = 4;
  if (definition.empty()) return environment;
  const auto lacking = std::max<ptrdiff_t>(kOtherParts - std::ranges::count(environment, '|'), 1);
  return environment.append(static_cast<size_t>(lacking), '|')
      .append("definition ")
      .append(definition);
}

/// Imported numbers that name no metric are the past of the workload's first metric.
void join_imported(std::vector<Series>& all) {
  const auto is_nameless = [](const Series& series) { return series.metric.name == "value"; };
  const auto old = std::ranges::find_if(all, is_nameless);
  const auto first = std::ranges::find_if_not(all, is_nameless);
  if (old == all.end() || first == all.end() || first->metric.name == kKernelTime ||
      old->metric.better != first->metric.better ||
      (!old->metric.unit.empty() && !first->metric.unit.empty() &&
       old->metric.unit != first->metric.unit))
    return;
  for (size_t i = 0; i < old->values.size(); ++i) {
    if (!first->values[i]) first->values[i] = old->values[i];
  }
  all.erase(old);
}

/// Other tools write zero for a measurement that failed.
void fail_at_zeros(Timeline& timeline) {
  if (timeline.series.empty() || !timeline.series.front().is_positive()) return;
  for (size_t i = 0; i < timeline.points.size(); ++i) {
    if (timeline.series.front().values[i] == 0) timeline.points[i].outcome = Outcome::Error;
  }
}

}  // namespace

bool History::has(const std::string& key) const {
  return database_.query("SELECT 1 FROM run WHERE key = ?").with(key).next();
}

std::vector<WorkloadKey> History::workloads() const {
  std::vector<WorkloadKey> all;
  for (Query query = database_.query("SELECT id, target, name FROM workload ORDER BY target, name");
       query.next();)
    all.push_back({query.integer(0), query.string(1), query.string(2)});
  return all;
}

std::optional<WorkloadKey> History::find(const std::string& target, const std::string& id) const {
  Query query = database_.query("SELECT id FROM workload WHERE target = ? AND name = ?");
  return query.with(target, id).next() ? std::optional(WorkloadKey{query.integer(0), target, id})
                                       : std::nullopt;
}

int64_t History::start_of_latest(const std::string& target, int runs) const {
  Query query = database_.query(
      "SELECT position FROM run WHERE target = ? AND NOT pull_request ORDER BY position DESC LIMIT "
      "1 OFFSET ?");
  return query.with(target, runs).next() ? query.integer(0) : INT64_MIN;
}

Timeline History::timeline(const WorkloadKey& workload, int64_t since) const {
  Timeline timeline{workload};
  Query points = database_.query(R"(
      SELECT id, sha, subject, date, environment, definition, outcome, accuracy, disturbed, dirty,
        EXISTS (SELECT 1 FROM detail WHERE workload = ?1 AND detail.run = id), position, executions
      FROM run CROSS JOIN result ON id = result.run
      WHERE workload = ?1 AND NOT pull_request AND position >= ?2
      ORDER BY position, date, sequence, id)");
  for (points.with(workload.row, since); points.next();) {
    timeline.points.push_back(
        {.run = points.integer(0),
         .commit = points.string(1),
         .subject = points.string(2),
         .date = points.integer(3),
         .environment = with_definition(points.string(4), points.text(5)),
         .outcome = enum_named<Outcome>(points.text(6)).value_or(Outcome::Error),
         .accuracy = enum_named<Outcome>(points.text(7)),
         .disturbed = points.integer(8) != 0,
         .dirty = points.integer(9) != 0,
         .has_details = points.integer(10) != 0,
         .position = points.integer(11),
         .executions = static_cast<int>(points.integer(12))});
  }

  // The latest run says in which order the metrics come, and which way is better.
  const auto places = points_by_run(timeline);
  std::map<std::pair<std::string, std::string>, std::pair<size_t, double>> known;
  Query readings = database_.query(
      "SELECT run, metric, unit, better, value, noise FROM reading WHERE workload = ? AND run >= ? "
      "ORDER "
      "BY run DESC, place");
  if (places.empty()) return timeline;
  Query accepted =
      database_.query("SELECT run, most, reason, sha FROM acceptance WHERE workload = ?");
  for (accepted.with(workload.row); accepted.next();) {
    if (const auto place = places.find(accepted.integer(0)); place != places.end())
      timeline.points[place->second].acceptances.push_back(
          {{}, accepted.number(1), accepted.string(2), accepted.string(3)});
  }
  for (readings.with(workload.row, std::ranges::min_element(places)->first); readings.next();) {
    const auto place = places.find(readings.integer(0));
    if (place == places.end()) continue;
    // Tools switch from microseconds to milliseconds as a time grows.
    const auto [scale, unit] = in_seconds(readings.string(2));
    const auto [series, is_new] =
        known.try_emplace({readings.string(1), unit}, known.size(), scale);
    const auto [index, series_scale] = series->second;
    if (is_new) {
      timeline.series.push_back({{readings.string(1), readings.string(2),
                                  enum_named<Better>(readings.text(3)).value_or(Better::Higher)}});
      timeline.series.back().values.resize(places.size());
      timeline.series.back().noise.resize(places.size());
    }
    timeline.series[index].values[place->second] = readings.number(4) * (scale / series_scale);
    timeline.series[index].noise[place->second] = static_cast<float>(readings.number(5));
  }
  fail_at_zeros(timeline);
  join_imported(timeline.series);
  return timeline;
}

KernelHistory History::kernels(const Timeline& timeline) const {
  KernelHistory history;
  history.points.resize(timeline.points.size());
  const auto places = points_by_run(timeline);
  std::unordered_map<int64_t, size_t> known;
  Query name = database_.query("SELECT name FROM kernel WHERE id = ?");
  Query times =
      database_.query("SELECT run, kernel, calls, ns FROM kernel_time WHERE workload = ?");
  for (times.with(timeline.workload.row); times.next();) {
    const auto place = places.find(times.integer(0));
    if (place == places.end()) continue;
    const auto [kernel, is_new] = known.try_emplace(times.integer(1), known.size());
    if (is_new) history.names.push_back(name.with(kernel->first).next() ? name.string(0) : "");
    history.points[place->second].push_back({kernel->second, times.number(2), times.number(3)});
  }
  return history;
}

std::optional<Baseline> History::baseline(const WorkloadKey& workload,
                                          const HistoryPoint& point) const {
  Query query = database_.query(R"(SELECT entry, gpu_arch, gpu_name, rocm
      FROM detail JOIN run ON id = detail.run WHERE workload = ? AND id = ?)");
  if (!query.with(workload.row, point.run).next()) return std::nullopt;
  HistoryResult result;
  try {
    result = unpack_result(query.text(0));
  } catch (const Error& error) {
    throw DamagedDatabase(database_.file(), error.what());
  }
  Baseline baseline{result};
  baseline.origin = {.commit = point.commit,
                     .dirty = point.dirty,
                     .date = format_date(point.date),
                     .target = workload.target,
                     .gpu = {query.string(1), query.string(2)},
                     .rocm = query.string(3)};
  baseline.typical = std::move(result.typical);
  baseline.executions = result.executions;
  baseline.accuracy = result.accuracy;
  for (const auto& [metric, value, noise] : result.readings) {
    if (metric.name == kKernelTime || value <= 0) continue;
    baseline.metrics.push_back(metric);
    baseline.typical.metrics[metric.name] = value;
    baseline.metric_noise[metric.name] = noise;
  }
  return baseline;
}

std::vector<RunnerDay> History::health(const std::string& target) const {
  std::vector<RunnerDay> days;
  Query query = database_.query(R"(
      SELECT date / 86400 * 86400 AS day, count(*), avg(noise), avg(inconclusive), avg(flaky),
        avg(disturbed), avg(outcome = 'error')
      FROM result JOIN run ON id = result.run
        LEFT JOIN reading ON (reading.workload, reading.run, place) = (result.workload, id, 0)
      WHERE target = ? AND definition != '' GROUP BY day ORDER BY day)");
  for (query.with(target); query.next();) {
    days.push_back({.date = query.integer(0),
                    .results = static_cast<int>(query.integer(1)),
                    .noise = query.optional_number(2),
                    .inconclusive = query.number(3),
                    .flaky = query.number(4),
                    .disturbed = query.number(5),
                    .crashed = query.number(6)});
  }
  return days;
}

std::map<std::string, int64_t> History::commits() const {
  std::map<std::string, int64_t> dates;
  for (Query query =
           database_.query("SELECT sha, max(date) FROM run WHERE NOT pull_request GROUP BY sha");
       query.next();)
    dates[query.string(0)] = query.integer(1);
  return dates;
}

std::pair<Moment, std::string> History::latest_run(const std::string& target) const {
  Query query = database_.query(
      "SELECT position, date, sha FROM run WHERE target = ? AND NOT pull_request ORDER BY date "
      "DESC LIMIT 1");
  if (!query.with(target).next()) return {};
  return {{query.integer(0), query.integer(1)}, query.string(2)};
}

std::vector<IncidentNote> History::notes() const {
  std::vector<IncidentNote> all;
  for (Query query = database_.query("SELECT note FROM incident"); query.next();) {
    const auto note = parse_note(query.string(0));
    if (!note) throw DamagedDatabase(database_.file(), "an incident's note cannot be read");
    all.push_back(*note);
  }
  return all;
}

std::string History::repository() const {
  Query query = database_.query(
      "SELECT repository FROM run WHERE repository != '' AND NOT pull_request ORDER BY date DESC "
      "LIMIT 1");
  return query.next() ? query.string(0) : "";
}

}  // namespace kernelgate
