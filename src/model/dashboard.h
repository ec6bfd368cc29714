#pragma once

#include "model/history.h"

namespace kernelgate {

/// All that the page of one workload shows.
struct WorkloadPage {
  Timeline timeline;
  std::vector<Trend> trends;                                  ///< One trend for each series.
  std::vector<std::vector<std::string>> environment_changes;  ///< For each point of the timeline.
  KernelHistory kernels;
  bool failing = false;      ///< The workload gates, and its latest run failed.
  bool newly_fails = false;  ///< It began to fail as recently as makes a change new.
};

/// A workload on the overview page, shown by its first metric.
struct OverviewRow {
  std::string id;
  std::string page;  ///< The name of the file that holds the workload's page.
  std::string unit;
  int64_t date = 0;  ///< The date of the latest run, which `value` and `failing` describe too.
  std::optional<double> value;
  bool failing = false;
  std::optional<double> change;  ///< The size of the latest step.
  std::string sparkline;         ///< A letter for each run, from 'a' for the lowest to 'z'.
};

struct TargetOverview {
  std::string name;
  std::vector<OverviewRow> workloads;
  std::vector<RunnerDay> health;
};

struct Overview {
  std::string repository;
  std::vector<Change> slowdowns;  ///< The recent slowdowns that still hold, newest first.
  std::vector<TargetOverview> targets;
};

}  // namespace kernelgate
