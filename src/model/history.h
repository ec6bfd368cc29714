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
  /// For an imported run: how many runs of the same date, commit and machine came before it.
  std::optional<int> repeat;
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
  int64_t position = 0;                 ///< The commit's date if it is known, and otherwise `date`.
  int executions = 0;
};

struct Series {
  Metric metric;
  std::vector<std::optional<double>> values;  ///< One value for each point of the timeline.
  std::vector<float> noise;  ///< For each point, the relative deviation of its executions, or zero.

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

/// The first two are changes of a series, and the others of a workload as a whole.
enum class ChangeKind { Step, Drift, Crash, Accuracy, Silence };
constexpr auto names(ChangeKind) {
  return std::array{"step", "drift", "crash", "accuracy", "silence"};
}

/// A run's place in the order of commits, which holds across workloads.
struct Moment {
  int64_t position = 0;
  int64_t date = 0;

  auto operator<=>(const Moment&) const = default;
};

inline Moment moment_of(const HistoryPoint& point) {
  return {point.position, point.date};
}

/// A change that lasts up to the latest run, or lasted for a while.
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
  std::array<Moment, 2> moments;  ///< Of the two ends of the range.
  /// For a step that the latest runs show clearly, and the detector has not confirmed: their
  /// number.
  size_t unconfirmed_runs = 0;
  bool recovered = false;      ///< The series has since been back at its earlier level.
  bool is_first_seen = false;  ///< Earlier runs alone did not show it, not even unconfirmed.

  [[nodiscard]] bool is_of_series() const { return kind <= ChangeKind::Drift; }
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
  std::optional<Change> unconfirmed;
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
  double crashed = 0;
};

}  // namespace kernelgate
