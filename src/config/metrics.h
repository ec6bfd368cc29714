#pragma once

#include "config/values.h"
#include "model/suite.h"

namespace kernelgate {

/// The keys of a workload that say what is read from its output. An absent key is null.
struct MetricKeys {
  const Yaml* rate;
  const Yaml* metrics;
  const Yaml* results;
  const Yaml* require;
  const Yaml* per;
};

void read_metric_keys(Workload& workload, const MetricKeys& keys, const Scope& scope);

}  // namespace kernelgate
