#pragma once

#include "cli/selection.h"
#include "history/trend.h"
#include "model/dashboard.h"
#include "store/history/history.h"

namespace kernelgate {

void add_database_option(Options& options, std::string& database);

/// Throws Error, naming the option, unless the text is a date.
int64_t date_option(const std::string& option, const std::string& text);

/// The options of the commands that read every series.
struct ChangeFinderOptions {
  std::string database = "kernelgate.db";
  SuiteOptions suite;
  std::optional<std::string> pin;
  std::optional<std::string> new_since;

  void declare(Options& options);
};

/// Finds the changes of a history, one workload at a time.
class ChangeFinder {
 public:
  /// Throws Error if there is no such history, or the options select nothing in it.
  explicit ChangeFinder(const ChangeFinderOptions& options);

  [[nodiscard]] const History& history() const { return history_; }
  [[nodiscard]] const std::vector<WorkloadKey>& workloads() const { return workloads_; }
  /// When the latest run was measured.
  [[nodiscard]] int64_t latest() const { return latest_; }

  /// The timeline and its trends.
  WorkloadPage study(const WorkloadKey& workload);
  /// Whether it cannot be measured or is inaccurate, and that is new as a change would be.
  [[nodiscard]] bool newly_fails(const Timeline& timeline) const;

 private:
  const std::vector<Change>& control_steps(const std::string& target);

  History history_;
  Policy policy_;
  std::vector<WorkloadKey> workloads_;
  TrendSettings settings_;
  int64_t latest_ = 0;
  std::map<std::string, std::vector<Change>> control_steps_;
};

/// Newest first.
void sort_changes(std::vector<Change>& changes);

}  // namespace kernelgate
