#pragma once

#include "model/incident.h"

namespace kernelgate {

/// All that the page of one workload shows.
struct WorkloadPage {
  Timeline timeline;
  std::vector<Trend> trends;                                  ///< One trend for each series.
  std::vector<std::vector<std::string>> environment_changes;  ///< For each point of the timeline.
  KernelHistory kernels;
  bool newly_fails = false;  ///< It gates, and began to fail as recently as makes a change new.
  std::vector<std::string> tags;
  /// The changes for the worse that make up incidents, also those that are over or accepted.
  std::vector<Change> setbacks;
};

/// A workload on the overview page, shown by its first metric.
struct OverviewRow {
  std::string id;
  std::string page;  ///< The name of the file that holds the workload's page.
  std::string unit;
  int64_t date = 0;  ///< The date of the latest run, which `value` describes too.
  std::optional<double> value;
  std::optional<double> change;  ///< The size of the latest step.
  std::string sparkline;         ///< A letter for each run, from 'a' for the lowest to 'z', or '!'.
  std::vector<std::string> tags;
  std::string state;  ///< "failing", "silent", "worse" or "steady".
};

struct TargetOverview {
  std::string name;
  std::vector<OverviewRow> workloads;
  std::vector<RunnerDay> health;
};

struct Overview {
  std::string repository;
  int64_t latest = 0;               ///< When the last run was measured.
  std::vector<Incident> incidents;  ///< The open ones first, and then the newest.
  size_t open = 0;                  ///< May be more than `incidents` holds.
  std::vector<TargetOverview> targets;
};

}  // namespace kernelgate
