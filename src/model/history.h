#pragma once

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
  std::vector<Reading> readings;  ///< A reading for each metric, then the kernels' sum.
  Sample typical;                 ///< The average sample, without its metrics.
  int executions = 0;
  std::optional<Outcome> accuracy;
  bool disturbed = false;
  bool inconclusive = false;
  bool flaky = false;
};

/// A run with each workload's executions averaged.
struct HistoryRun {
  std::string key;  ///< Tells this run from all others.
  Origin origin;
  RunContext context;
  int sequence = 0;  ///< Orders the runs of one date.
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
  int64_t date = 0;  ///< When the run was measured.
  std::string environment;
  Outcome outcome = Outcome::Ok;
  std::optional<Outcome> accuracy;
  bool disturbed = false;
  bool dirty = false;
  bool has_details = false;             ///< The history keeps enough of the run to make a baseline.
  std::vector<Acceptance> acceptances;  ///< Those of the commits since the run before.
};

struct Series {
  Metric metric;
  std::vector<std::optional<double>> values;  ///< One value for each point of the timeline.

  /// Whether the series is above zero but for a few zeros, which are then failures.
  [[nodiscard]] bool is_positive() const {
    const auto positive = std::ranges::count_if(values, [](auto value) { return value > 0; });
    return 3 * std::ranges::count(values, std::optional(0.0)) < positive &&
           std::ranges::none_of(values, [](auto value) { return value.value_or(0) < 0; });
  }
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
  size_t point = 0;  ///< The first point at the new level.
  std::string commit;
  std::string subject;
  int64_t date = 0;
  /// The change came after the first of these points, and no later than the second.
  std::array<size_t, 2> range_points{};
  std::array<std::string, 2> range;
  double before = 0;
  double after = 0;
  double change = 0;     ///< In speed, so that negative is worse.
  bool is_new = false;   ///< Earlier runs alone did not show the change.
  bool undone = false;   ///< The series is now nearer to its earlier level.
  bool matters = false;  ///< A slowdown that deserves attention; see history/alarms.h.
  std::vector<std::string> environment;  ///< What changed at the same time, as "old → new".
  std::vector<KernelResult> kernels;     ///< The kernels that moved most in the same direction.
  std::string accepted;  ///< The reason of the trailer that accepts this slowdown, or empty.
};

/// A stretch of a series between two steps.
struct Plateau {
  size_t first = 0;  ///< Points of the timeline.
  size_t last = 0;
  double low = 0;  ///< `low` and `high` are two deviations either side of the level.
  double high = 0;
};

/// What is known of one series.
struct Trend {
  std::vector<Change> changes;  ///< Steps in order, then any drift.
  std::vector<Plateau> plateaus;
};

/// Each kernel's calls and time at each point of a timeline.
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
  std::optional<double> noise;  ///< This and the shares below are means over the results.
  double inconclusive = 0;
  double flaky = 0;
  double disturbed = 0;
};

}  // namespace kernelgate
