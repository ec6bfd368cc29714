#pragma once

#include "model/history.h"

namespace kernelgate {

/// All that the page of one workload shows.
struct WorkloadPage {
  Timeline timeline;
  std::vector<Trend> trends;                                  ///< One for each series.
  std::vector<std::vector<std::string>> environment_changes;  ///< At each visit.
  KernelHistory kernels;
};

/// A workload on the first page, by its first metric.
struct OverviewRow {
  std::string id;
  std::string page;  ///< The name of the file with the rest.
  std::string unit;
  int64_t date = 0;  ///< Of its latest run, as are the next two.
  std::optional<double> value;
  bool failing = false;
  std::optional<double> change;  ///< Its latest step.
  std::string sparkline;         ///< A letter for each run, from 'a' for the lowest to 'z'.
};

struct TargetOverview {
  std::string name;
  std::vector<OverviewRow> workloads;
  std::vector<RunnerDay> health;
};

struct Overview {
  std::string repository;
  std::vector<Change> slowdowns;  ///< The latest that still hold, newest first.
  std::vector<TargetOverview> targets;
};

}  // namespace kernelgate
