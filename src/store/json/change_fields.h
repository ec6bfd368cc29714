#pragma once

#include "model/history.h"
#include "store/json/report_fields.h"
#include "util/parsing/dates.h"

namespace kernelgate {

template <typename Serializer>
void fields(Serializer& a, Change& change) {
  a("workload", change.workload);
  a("target", change.target);
  a("metric", change.metric.name);
  a("unit", change.metric.unit);
  a("better", change.metric.better);
  a("kind", change.kind);
  a("commit", change.commit);
  a.or_null("subject", change.subject);
  a("date", format_date(change.date));
  a("range", change.range);
  a("before", change.before);
  a("after", change.after);
  a("change", change.change);
  a("is_new", change.is_new);
  a("undone", change.undone);
  a("environment", change.environment);
  a("kernels", change.kernels);
}

}  // namespace kernelgate
