#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/report.h"

namespace kernelgate {

/// The target of imported results that name none.
inline constexpr std::string_view kImportedTarget = "imported";

struct Reading {
  Metric metric;
  double value = 0;
  double noise = 0;  ///< Relative deviation between the run's executions.
};

/// One workload in one run, as the history keeps it.
struct HistoryResult : Identity {
  std::vector<std::string> renamed_from;
  std::vector<Reading> readings;  ///< Those of `metrics`, then the kernel time.
  Sample typical;                 ///< Without its metrics.
  int executions = 0;
  std::optional<Outcome> accuracy;
  bool disturbed = false;
  bool inconclusive = false;
  bool flaky = false;
};

/// A run with each workload's executions averaged.
struct HistoryRun {
  std::string key;  ///< Tells it from all others.
  Origin origin;
  RunContext context;
  int sequence = 0;  ///< Orders those of one date.
  std::vector<HistoryResult> workloads;
};

/// A workload's place in the history.
struct WorkloadKey {
  int64_t row = 0;
  std::string target;
  std::string id;
};

/// One run of one workload, without its figures.
struct HistoryPoint {
  int64_t run = 0;
  std::string commit;
  std::string subject;
  int64_t date = 0;  ///< When it was measured.
  std::string environment;
  Outcome outcome = Outcome::Ok;
  std::optional<Outcome> accuracy;
  bool disturbed = false;
  bool dirty = false;
  bool has_details = false;  ///< It can give a baseline.
};

struct Series {
  Metric metric;
  std::vector<std::optional<double>> values;  ///< One for each visit.

  /// Whether it is above zero but for a few zeros, which are then failures.
  [[nodiscard]] bool is_positive() const;
};

/// A workload's runs outside pull requests, in the order of their commits.
struct Timeline {
  WorkloadKey workload;
  std::vector<HistoryPoint> points;
  std::vector<Series> series;
};

enum class ChangeKind { Step, Drift };
constexpr auto names(ChangeKind) {
  return std::array{"step", "drift"};
}

/// A lasting change in one series.
struct Change {
  ChangeKind kind = ChangeKind::Step;
  std::string target;
  std::string workload;
  Metric metric;
  size_t point = 0;  ///< The first at the new level.
  std::string commit;
  std::string subject;
  int64_t date = 0;
  /// It came after the first of these, and no later than the second.
  std::array<size_t, 2> range_points{};
  std::array<std::string, 2> range;
  double before = 0;
  double after = 0;
  double change = 0;                     ///< In speed, so that negative is worse.
  bool is_new = false;                   ///< Earlier runs alone did not show it.
  bool undone = false;                   ///< The series is now nearer to the level before it.
  std::vector<std::string> environment;  ///< What changed with it, as "old → new".
  std::vector<KernelResult> kernels;     ///< Those that moved most, in its direction.
};

/// A stretch of a series between two steps.
struct Plateau {
  size_t first = 0;  ///< Visits.
  size_t last = 0;
  double low = 0;  ///< Two deviations either side of its level.
  double high = 0;
};

/// What is known of one series.
struct Trend {
  std::vector<Change> changes;  ///< Steps in order, then any drift.
  std::vector<Plateau> plateaus;
};

/// Each kernel's calls and time in each visit.
struct KernelHistory {
  struct Time {
    size_t kernel = 0;
    double calls = 0;
    double ns = 0;
  };
  std::vector<std::string> names;
  std::vector<std::vector<Time>> points;
};

/// How well a target's runners measured on one day, pull requests included.
struct RunnerDay {
  int64_t date = 0;
  int results = 0;
  std::optional<double> noise;  ///< Means over the results, as are the shares.
  double inconclusive = 0;
  double flaky = 0;
  double disturbed = 0;
};

}  // namespace kernelgate
