#pragma once

#include "model/incident.h"
#include "util/io/sqlite.h"

namespace kernelgate {

enum class HistoryView { Measurements, Results, Kernels };
constexpr auto names(HistoryView) {
  return std::array{"measurements", "results", "kernels"};
}

/// The history of runs, in an SQLite file. Failures throw Error.
class History {
 public:
  enum class IfAbsent { Refuse, Create };
  /// Creates or migrates the schema. A file that is damaged, another program's or a later
  /// kernelgate's is refused and left untouched.
  explicit History(const fs::path& path, IfAbsent if_absent = IfAbsent::Refuse);

  /// Adds all the runs or none, and waits for the disk. Returns how many of the runs were new.
  /// An imported value that the history has already is left out.
  size_t add(size_t count, const std::function<HistoryRun(size_t)>& run_at);
  size_t add(std::span<const HistoryRun> runs) {
    return add(runs.size(), [&](size_t i) { return runs[i]; });
  }
  /// Replaces any note with the same id.
  void put(const IncidentNote& note);
  /// Removes the runs measured before a time, or only their kernels. Returns the number of runs.
  size_t prune(int64_t before, bool kernels_only);

  [[nodiscard]] bool has(const std::string& key) const;
  /// All workloads, sorted by target and id.
  [[nodiscard]] std::vector<WorkloadKey> workloads() const;
  [[nodiscard]] std::optional<WorkloadKey> find(const std::string& target,
                                                const std::string& id) const;
  /// A workload's runs outside pull requests, from the commit date `since` on.
  [[nodiscard]] Timeline timeline(const WorkloadKey& workload, int64_t since = INT64_MIN) const;
  /// A commit date for `timeline` that takes in the latest `runs` runs outside pull requests.
  [[nodiscard]] int64_t start_of_latest(const std::string& target, int runs) const;
  [[nodiscard]] KernelHistory kernels(const Timeline& timeline) const;
  /// The baseline that a point gives, or nothing if the point was imported or its kernels pruned.
  [[nodiscard]] std::optional<Baseline> baseline(const WorkloadKey& workload,
                                                 const HistoryPoint& point) const;
  [[nodiscard]] std::vector<RunnerDay> health(const std::string& target) const;
  /// When each commit outside pull requests was last measured.
  [[nodiscard]] std::map<std::string, int64_t> commits() const;
  /// The target's last run outside pull requests, and its commit.
  [[nodiscard]] std::pair<Moment, std::string> latest_run(const std::string& target) const;
  [[nodiscard]] std::vector<IncidentNote> notes() const;
  /// The address of the latest run's repository, or empty.
  [[nodiscard]] std::string repository() const;

  /// Hands a view to `write` piece by piece.
  void export_view(HistoryView view, bool as_json,
                   const std::function<void(std::string_view)>& write) const;

 private:
  Database database_;
};

}  // namespace kernelgate
