#include "store/import/import.h"

#include <algorithm>

#include "util/error.h"
#include "util/io/input.h"
#include "util/parsing/dates.h"
#include "util/text.h"

namespace kernelgate {
namespace {

/// A key made of a run's content, so that a longer copy of the same history adds only new runs.
/// The key leaves out which way is better, so that a second import can correct that.
std::string content_key(const HistoryRun& run, size_t repeat) {
  std::vector<std::string> rows;
  for (const HistoryResult& result : run.workloads) {
    rows.push_back(result.id);
    for (const auto& [metric, value, noise] : result.readings)
      rows.push_back(fmt::format("{}\n{}\n{}\n{}", result.id, metric.name, metric.unit, value));
  }
  std::ranges::sort(rows);
  rows.insert(rows.end(), {run.origin.target, run.origin.date, run.origin.commit,
                           run.context.environment, std::to_string(repeat)});
  return fingerprint(join(rows, "\n"));
}

/// Points of one date, commit and machine form a run. A repeated series starts another run.
std::vector<HistoryRun> runs_of(const std::vector<ImportedPoint>& points) {
  std::vector<HistoryRun> runs;
  std::map<std::array<std::string, 3>, size_t> repeats;
  std::map<std::pair<std::string, size_t>, size_t> places;
  std::map<std::pair<size_t, std::string>, size_t> result_places;
  std::map<int64_t, int> sequences;
  for (const ImportedPoint& point : points) {
    const std::string run =
        fmt::format("{}\n{}\n{}\n{}\n{}", point.target, point.date, point.commit,
                    point.context.environment, point.context.pull_request);
    const size_t repeat = repeats[{run, point.workload, point.metric}]++;
    const auto [place, is_new_run] = places.try_emplace({run, repeat}, runs.size());
    if (is_new_run) {
      runs.push_back({.origin = {.commit = point.commit,
                                 .date = format_date(point.date),
                                 .target = point.target},
                      .context = point.context,
                      .sequence = sequences[point.date]++});
    }
    auto& results = runs[place->second].workloads;
    const auto [at, is_new] =
        result_places.try_emplace({place->second, point.workload}, results.size());
    if (is_new) results.push_back({{point.workload, point.workload}});
    HistoryResult& result = results[at->second];
    result.executions = 1;
    if (point.value)
      result.readings.push_back(
          {{point.metric, point.unit, point.better.value_or(Better::Higher)}, *point.value});
    result.typical.outcome = result.readings.empty() ? Outcome::Error : Outcome::Ok;
  }
  for (const auto& [run, place] : places) runs[place].key = content_key(runs[place], run.second);
  return runs;
}

/// Fills in what the file leaves open or the settings override.
void complete(ImportedPoint& point, const ImportSettings& settings) {
  if (!settings.target.empty()) point.target = settings.target;
  if (point.target.empty()) point.target = kImportedTarget;
  if (point.metric.empty()) point.metric = "value";
  if (!settings.repository.empty()) point.context.repository = settings.repository;
  if (!point.better) point.better = direction_of(point.unit);
  for (const auto& [glob, better] : settings.directions) {
    if (glob_matches(glob, point.workload)) point.better = better;
  }
}

}  // namespace

Imported import_history(const fs::path& path, const ImportSettings& settings) {
  const std::string head(trim(read_head(path, 256)));
  auto points = head.starts_with("window.") || head.starts_with('{')
                    ? read_benchmark_data(path, settings)
                    : read_history_csv(path, settings);
  if (points.empty()) throw Error("{}: holds no results", path.string());
  if (std::ranges::is_sorted(points, std::greater(), &ImportedPoint::date) &&
      points.front().date > points.back().date)
    std::ranges::reverse(points);

  std::set<std::string> undirected;
  size_t lacking = 0;
  for (ImportedPoint& point : points) {
    complete(point, settings);
    if (!point.better) undirected.insert(point.unit.empty() ? "no unit" : "'" + point.unit + "'");
    lacking += point.value.value_or(0) == 0 ? 1 : 0;
  }
  Imported imported{runs_of(points), points.size()};
  if (!undirected.empty()) {
    imported.notes.push_back(fmt::format(
        "for {}, higher is taken as better; if lower is better, import again with --better",
        join({undirected.begin(), undirected.end()}, ", ")));
  }
  if (lacking > 0) {
    imported.notes.push_back(
        fmt::format("{} empty or zero, which among positive values counts as a failed measurement",
                    lacking == 1 ? "1 value is" : fmt::format("{} values are", lacking)));
  }
  return imported;
}

}  // namespace kernelgate
