#include "report/views/views.h"
#include "util/parsing/numbers.h"

namespace kernelgate {

Document baselines_document(const std::vector<Baseline>& baselines) {
  Table table{{"Workload", "Metric", "Value", "Noise", "Executions", "Set aside", "Accuracy"},
              "llrrrrl"};
  for (const Baseline& baseline : baselines) {
    const size_t first = table.rows.size();
    const auto add = [&](const std::string& metric, const std::string& value,
                         const std::string& noise) {
      table.rows.push_back({"", name_text(metric), value, noise, "", "", ""});
    };
    const Sample& typical = baseline.typical;
    for (const Metric& metric : baseline.metrics) {
      if (typical.metrics.contains(metric.name))
        add(metric.name, format_quantity(typical.metrics.at(metric.name), metric.unit),
            format_percent(baseline.metric_noise.at(metric.name)));
    }
    if (const auto& profile = typical.measured())
      add("kernel time", format_ns(profile->kernel_ns()), format_percent(profile->noise));
    if (table.rows.size() == first) add("", "known failure", "");
    auto& row = table.rows[first];
    row[0] = name_text(baseline.id);
    row[4] = std::to_string(baseline.executions);
    if (baseline.disturbed > 0) row[5] = std::to_string(baseline.disturbed);
    if (baseline.accuracy) row[6] = name_of(*baseline.accuracy);
  }
  return table.rows.empty() ? Document{} : Document{without_empty_columns(std::move(table))};
}

}  // namespace kernelgate
