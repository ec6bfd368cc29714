#include "gate/verdict/lost_rows.h"

#include <fmt/format.h>

#include <algorithm>

#include "gate/decide/quantity.h"
#include "util/text.h"

namespace kernelgate {

std::vector<Metric> lost_rows(const std::vector<Metric>& due, std::span<const Sample> base,
                              std::span<const Sample> now, const Rules& rules) {
  std::vector<Metric> lost;
  const auto has_figures = [](const Sample& sample) {
    return !sample.metrics.empty() || !sample.rows.empty();
  };
  if (std::ranges::none_of(now, has_figures)) return lost;
  std::ranges::copy_if(due, std::back_inserter(lost), [&](const Metric& metric) {
    return metric_costs(metric, now).empty() && !metric_costs(metric, base).empty() &&
           !rules.for_metric(metric.name).ignore;
  });
  return lost;
}

void add_lost_rows(WorkloadResult& result, const std::vector<Metric>& lost,
                   std::span<const Sample> now) {
  if (now.empty()) return;
  auto losses = now.back().losses;
  for (const Metric& metric : lost) {
    const auto known = losses.extract(metric.name);
    const Loss loss = known ? known.mapped() : Loss{false, "is not among the new results"};
    const Status status = loss.failed ? Status::Error : Status::Missing;
    result.metrics.push_back({metric.name, metric.unit, metric.better, status});
    if (result.status == Status::Regressed || result.status == Status::Error ||
        result.status == status)
      continue;
    result.status = status;
    result.reason = fmt::format(
        "{} {}{}", metric.name, loss.reason,
        lost.size() > 1 ? fmt::format(", and {} more have no result", lost.size() - 1) : "");
  }
  if (losses.empty()) return;
  result.notes.push_back(fmt::format("{} with no result and none to compare with: {} {}.",
                                     count_of(losses.size(), "row"), losses.begin()->first,
                                     losses.begin()->second.reason));
}

}  // namespace kernelgate
