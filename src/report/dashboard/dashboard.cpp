#include "report/dashboard/dashboard.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "report/render/page_files.h"
#include "util/text.h"

namespace kernelgate {
namespace {

/// The vertical scale spans at least a tenth of the value, so that a quiet series looks quiet.
std::string sparkline_of(const Series& series) {
  constexpr size_t kRuns = 60;
  constexpr int kLevels = 'z' - 'a';
  std::vector<double> values;
  for (const auto& value : series.values) {
    if (value.value_or(0) != 0) values.push_back(*value);
  }
  std::string letters;
  if (values.empty()) return letters;
  const auto latest = std::span(values).last(std::min(kRuns, values.size()));
  const auto [low, high] = std::ranges::minmax(latest);
  const double height = std::max(high - low, std::abs(high) / 10);
  for (const double value : latest)
    letters += static_cast<char>(
        'a' + std::lround(kLevels * (0.5 + (value - std::midpoint(low, high)) / height)));
  return letters;
}

}  // namespace

OverviewRow overview_row(const WorkloadPage& page) {
  const Timeline& timeline = page.timeline;
  OverviewRow row{.id = timeline.workload.id,
                  .page = fingerprint(timeline.workload.target + "\n" + timeline.workload.id),
                  .date = timeline.points.back().date,
                  .failing = page.failing};
  if (timeline.series.empty()) return row;
  const Series& series = timeline.series.front();
  row.unit = series.metric.unit;
  row.value = series.values.back();
  row.sparkline = sparkline_of(series);
  for (const Change& change : page.trends.front().changes) {
    if (change.kind == ChangeKind::Step) row.change = change.change;
  }
  return row;
}

std::map<std::string, std::string> site_files() {
  std::map<std::string, std::string> files{
#include "site_files.inc"
  };
  files["style.css"].insert(0, page_file("base.css"));
  return files;
}

std::string badge_svg(const Overview& overview, int64_t latest) {
  constexpr int64_t kTwoWeeks = int64_t{14} * 24 * 60 * 60;
  std::set<std::pair<std::string, std::string>> slower;
  for (const Change& change : overview.slowdowns) {
    if (change.date > latest - kTwoWeeks) slower.emplace(change.target, change.workload);
  }
  size_t failing = 0;
  for (const TargetOverview& target : overview.targets) {
    failing += std::ranges::count_if(target.workloads, [&](const OverviewRow& row) {
      return row.failing && row.date > latest - kTwoWeeks;
    });
  }
  std::vector<std::string> faults;
  if (!slower.empty()) faults.push_back(fmt::format("{} slower", slower.size()));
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
