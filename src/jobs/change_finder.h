#pragma once

#include "history/trend.h"
#include "jobs/plan.h"
#include "model/dashboard.h"
#include "store/history/history.h"

namespace kernelgate {

inline constexpr const char* kUsualDatabase = "kernelgate.db";

/// The options of the commands that read every series.
struct ChangeFinderOptions {
  std::string database = kUsualDatabase;
  SuiteOptions suite;
  std::optional<std::string> pin;
  std::optional<int64_t> new_since;
};

/// Finds the changes of a history, one workload at a time.
class ChangeFinder {
 public:
  /// Throws Error if there is no such history, or the options select nothing in it.
  explicit ChangeFinder(const ChangeFinderOptions& options);

  [[nodiscard]] History& history() { return history_; }
  [[nodiscard]] const std::vector<WorkloadKey>& workloads() const { return workloads_; }
  /// When the latest run was measured.
  [[nodiscard]] int64_t latest() const { return latest_; }

  /// Reads the workload's timeline and finds its trends.
  WorkloadPage study(const WorkloadKey& workload);
  /// The setbacks of all workloads.
  std::vector<Change> all_setbacks();

 private:
  const std::vector<Change>& control_steps(const std::string& target);

  History history_;
  Policy policy_;
  std::vector<WorkloadKey> workloads_;
  TrendSettings settings_;
  int64_t latest_ = 0;
  std::map<std::string, std::vector<Change>> control_steps_;
  std::map<std::string, std::pair<Moment, std::string>> latest_runs_;
};

/// Gives the first open incidents the commits of their ranges, if this folder's repository has
/// them.
void add_commits(std::vector<Incident>& incidents);

/// Sorts the newest change first.
void sort_changes(std::vector<Change>& changes);

}  // namespace kernelgate
