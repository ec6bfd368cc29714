#include "report/dashboard/dashboard.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "report/render/page_files.h"
#include "util/text.h"

namespace kernelgate {
namespace {

/// The vertical scale spans at least a tenth of the value, so that a quiet series looks quiet.
std::string sparkline_of(const Timeline& timeline) {
  constexpr size_t kRuns = 60;
  constexpr int kLevels = 'z' - 'a';
  const Series& series = timeline.series.front();
  std::vector<std::optional<double>> runs;
  std::vector<double> values;
  for (size_t i = series.values.size() - std::min(kRuns, series.values.size());
       i < series.values.size(); ++i) {
    const auto value =
        timeline.points[i].outcome == Outcome::Error ? std::nullopt : series.values[i];
    if (value || timeline.points[i].outcome == Outcome::Error) runs.push_back(value);
    if (value) values.push_back(*value);
  }
  const auto [low, high] =
      values.empty() ? std::ranges::minmax_result<double>{} : std::ranges::minmax(values);
  const double height = std::max({high - low, std::abs(high) / 10, 1e-300});
  std::string letters;
  for (const auto& value : runs)
    letters +=
        value
            ? static_cast<char>(
                  'a' + std::lround(kLevels * (0.5 + (*value - std::midpoint(low, high)) / height)))
            : '!';
  return letters;
}

}  // namespace

OverviewRow overview_row(const WorkloadPage& page) {
  const Timeline& timeline = page.timeline;
  OverviewRow row{.id = timeline.workload.id,
                  .page = workload_key(timeline.workload.target, timeline.workload.id),
                  .date = timeline.points.back().date,
                  .tags = page.tags,
                  .state = "steady"};
  if (timeline.series.empty()) return row;
  const Series& series = timeline.series.front();
  row.unit = series.metric.unit;
  row.value = series.values.back();
  row.sparkline = sparkline_of(timeline);
  for (const Change& change : page.trends.front().changes) {
    if (change.kind == ChangeKind::Step) row.change = change.change;
  }
  if (const auto& latest = page.trends.front().unconfirmed) row.change = latest->change;
  return row;
}

void add_incidents(Overview& overview, std::vector<Incident> incidents) {
  constexpr size_t kMostLines = 2000;  // Keeps the first page small in a long history.
  std::map<std::string, ChangeKind> worst;
  size_t lines = 0;
  for (Incident& incident : incidents) {
    overview.open += incident.state == IncidentState::Open ? 1 : 0;
    for (const Change& member : incident.members) {
      // An accepted failure is a failure all the same.
      if (member.is_of_series() && (incident.state != IncidentState::Open || member.recovered))
        continue;
      ChangeKind& kind = worst[workload_key(member.target, member.workload)];
      kind = std::max(kind, member.kind);
    }
    if (lines >= kMostLines) continue;
    lines += incident.members.size();
    overview.incidents.push_back(std::move(incident));
  }
  for (TargetOverview& target : overview.targets) {
    for (OverviewRow& row : target.workloads) {
      const auto kind = worst.find(row.page);
      if (kind != worst.end())
        row.state = kind->second == ChangeKind::Silence ? "silent"
                    : kind->second > ChangeKind::Drift  ? "failing"
                                                        : "worse";
    }
  }
}

std::map<std::string, std::string> site_files() {
  std::map<std::string, std::string> files{
#include "site_files.inc"
  };
  files["style.css"].insert(0, page_file("base.css"));
  return files;
}

std::string badge_svg(const Overview& overview) {
  size_t failing = 0;
  for (const TargetOverview& target : overview.targets)
    failing += std::ranges::count(target.workloads, "failing", &OverviewRow::state);
  std::vector<std::string> faults;
  if (overview.open > 0) faults.push_back(count_of(overview.open, "incident"));
  if (failing > 0) faults.push_back(fmt::format("{} failing", failing));
  const bool measured = !overview.targets.empty();
  const std::string text = !measured ? "no data" : faults.empty() ? "steady" : join(faults, ", ");
  const size_t width = 14 + 7 * text.size();
  return fmt::format(
      R"svg(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="20" role="img" aria-label="performance: {1}">
<rect width="{0}" height="20" rx="3" fill="#555"/><rect x="84" width="{2}" height="20" rx="3" fill="{3}"/>
<g fill="#fff" font-family="Verdana,sans-serif" font-size="11" text-anchor="middle">
<text x="42" y="14">performance</text><text x="{4}" y="14">{1}</text></g></svg>
)svg",
      84 + width, text, width,
      !measured        ? "#777"
      : faults.empty() ? "#1a7f4b"
                       : "#c9372c",
      84 + width / 2);
}

}  // namespace kernelgate
