#include "gate/verdict/lost_rows.h"

#include <fmt/format.h>

#include <algorithm>

#include "gate/decide/quantity.h"
#include "util/parsing/numbers.h"

namespace kernelgate {

namespace {

/// The requests that succeeded, for a tool that does not count failures. Otherwise zero.
double requests_of(const Metric& row) {
  return parse_number(value_in(row.settings, kCompleted)).value_or(0);
}

}  // namespace

std::vector<LostRow> lost_rows(const std::vector<Metric>& due, std::span<const Sample> base,
                               std::span<const Sample> now, const Rules& rules) {
  std::vector<LostRow> lost;
  const auto has_figures = [](const Sample& sample) {
    return !sample.metrics.empty() || !sample.rows.empty();
  };
  if (std::ranges::none_of(now, has_figures)) return lost;
  const auto& losses = now.back().losses;
  std::map<std::string_view, double> completed;
  for (const Metric& row : now.back().rows) completed[row.name] = requests_of(row);
  for (const Metric& metric : due) {
    if (const auto fewer = completed.find(metric.name);
        fewer != completed.end() && fewer->second > 0 && fewer->second < requests_of(metric)) {
      lost.push_back(
          {metric,
           Loss{true, fmt::format("is void, because only {} requests succeeded, and {} before",
                                  fewer->second, requests_of(metric))}});
      continue;
    }
    if (!metric_costs(metric, now).empty() || metric_costs(metric, base).empty() ||
        rules.for_metric(metric.name).ignore)
      continue;
    lost.push_back({metric});
    if (losses.contains(metric.name)) lost.back().loss = losses.at(metric.name);
  }
  return lost;
}

}  // namespace kernelgate
