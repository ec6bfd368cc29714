#include "report/views/list_view.h"

#include "util/text.h"

namespace kernelgate {

Document list_document(const std::vector<Workload>& workloads) {
  Table table{{"Workload", "Tags", "Profiler", "Metrics", "Accuracy", "Gate"}, "llllll"};
  for (const Workload& workload : workloads) {
    std::vector<std::string> metrics;
    for (const Metric& metric : workload.metrics) metrics.push_back(metric.name);
    table.rows.push_back({name_text(workload.id), name_text(join(workload.tags, ", ")),
                          name_of(workload.profiler), name_text(join(metrics, ", ")),
                          workload.accuracy ? "checked" : "", workload.gate ? "" : "shown only"});
  }
  table.drop_empty_columns();
  return {table};
}

}  // namespace kernelgate
