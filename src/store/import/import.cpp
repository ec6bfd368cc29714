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

ImportedHistory::ImportedHistory(const fs::path& path, const ImportSettings& settings) {
  std::map<std::string, uint32_t> occasions;
  std::map<std::string, uint32_t> series;
  std::set<std::string> undirected;
  size_t lacking = 0;
  const auto add = [&](ImportedPoint point) {
    complete(point, settings);
    if (!point.better) undirected.insert(point.unit.empty() ? "no unit" : "'" + point.unit + "'");
    lacking += point.value.value_or(0) == 0 ? 1 : 0;
    const Better better = point.better.value_or(Better::Higher);
    const auto [which, is_new_series] = series.try_emplace(
        fmt::format("{}\n{}\n{}\n{}", point.workload, point.metric, point.unit, name_of(better)),
        series.size());
    if (is_new_series)
      series_.emplace_back(point.workload, Metric{point.metric, point.unit, better});
    const auto [when, is_new] = occasions.try_emplace(
        fmt::format("{}\n{}\n{}\n{}\n{}", point.target, point.date, point.commit,
                    point.context.environment, point.context.pull_request),
        occasions.size());
    values_.push_back({when->second, which->second, 0, point.value});
    if (is_new) occasions_.push_back(std::move(point));
  };
  const std::string head(trim(read_head(path, 256)));
  (head.starts_with("window.") || head.starts_with('{') ? read_benchmark_data : read_history_csv)(
      path, settings, add);
  if (values_.empty()) throw Error("{}: holds no results", path.string());
  form_runs();
  if (!undirected.empty()) {
    notes_.push_back(fmt::format(
        "for {}, higher is taken as better; if lower is better, import again with --better",
        join({undirected.begin(), undirected.end()}, ", ")));
  }
  if (lacking > 0) {
    notes_.push_back(
        fmt::format("{} empty or zero, which among positive values counts as a failed measurement",
                    lacking == 1 ? "1 value is" : fmt::format("{} values are", lacking)));
  }
}

// Points of one date, commit and machine form a run. A repeated series starts another run.
void ImportedHistory::form_runs() {
  const auto date_of = [&](const Value& value) { return occasions_[value.occasion].date; };
  const bool is_newest_first = std::ranges::is_sorted(values_, std::greater(), date_of) &&
                               date_of(values_.front()) > date_of(values_.back());
  if (is_newest_first) std::ranges::reverse(values_);
  const auto order = [&](const Value& value) {
    return is_newest_first ? ~value.occasion : value.occasion;
  };
  std::ranges::stable_sort(values_, {}, order);
  std::map<std::pair<std::string_view, std::string_view>, int> repeats;
  for (size_t i = 0; i < values_.size(); ++i) {
    if (i > 0 && values_[i].occasion != values_[i - 1].occasion) repeats.clear();
    const auto& [workload, metric] = series_[values_[i].series];
    values_[i].repeat = repeats[{workload, metric.name}]++;
  }
  const auto run_of = [&](const Value& value) { return std::pair(order(value), value.repeat); };
  std::ranges::stable_sort(values_, {}, run_of);
  std::map<int64_t, int> sequences;
  for (size_t i = 0; i < values_.size(); runs_.back().end = ++i) {
    if (i == 0 || run_of(values_[i]) != run_of(values_[i - 1]))
      runs_.push_back({i, i, sequences[date_of(values_[i])]++});
  }
}

HistoryRun ImportedHistory::run(size_t index) const {
  const auto [first, end, sequence] = runs_.at(index);
  const ImportedPoint& point = occasions_[values_[first].occasion];
  HistoryRun run{
      .origin = {.commit = point.commit, .date = format_date(point.date), .target = point.target},
      .context = point.context,
      .sequence = sequence,
      .repeat = values_[first].repeat};
  std::map<std::string_view, size_t> places;
  for (const Value& value : std::span(values_).subspan(first, end - first)) {
    const auto& [workload, metric] = series_[value.series];
    const auto [place, is_new] = places.try_emplace(workload, places.size());
    HistoryResult& result = is_new ? run.workloads.emplace_back(HistoryResult{{workload, workload}})
                                   : run.workloads[place->second];
    result.executions = 1;
    if (value.number) result.readings.push_back({metric, *value.number});
    result.typical.outcome = result.readings.empty() ? Outcome::Error : Outcome::Ok;
  }
  run.key = content_key(run, static_cast<size_t>(values_[first].repeat));
  return run;
}

}  // namespace kernelgate
