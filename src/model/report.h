#pragma once

#include <algorithm>
#include <cmath>

#include "model/inspection.h"
#include "model/run.h"

namespace kernelgate {

enum class Verdict { Pass, Fail, Inconclusive };
constexpr auto names(Verdict) {
  return std::array{"pass", "fail", "inconclusive"};
}

/// The status of a workload, or of a metric, kernel or region. No workload is Removed or Ignored.
enum class Status {
  Pass,
  Improved,
  Regressed,
  Inconclusive,
  New,
  Missing,
  Error,
  Removed,
  Ignored,
  Skipped,  ///< The change cannot affect the workload.
};
constexpr auto names(Status) {
  return std::array{"pass",    "improved", "regressed", "inconclusive", "new",
                    "missing", "error",    "removed",   "ignored",      "skipped"};
}

constexpr bool is_green(Status status) {
  return status == Status::Pass || status == Status::Improved;
}

enum class Flag { StaleBaseline, Flaky, Unconfirmed, KnownFailure, Accepted, Fixed };
constexpr auto names(Flag) {
  return std::array{"stale-baseline", "flaky", "unconfirmed", "known-failure", "accepted", "fixed"};
}

enum class Accuracy { None, Pass, Fail, Error, KnownFailure };
constexpr auto names(Accuracy) {
  return std::array{"none", "pass", "fail", "error", "known-failure"};
}

/// What was measured beside the workload to tell the change from the machine.
enum class Witness { None, Base, Control };
constexpr auto names(Witness) {
  return std::array{"none", "base", "control"};
}

/// Changes are in speed, whatever the unit, so that negative is always worse.
struct MetricResult {
  std::string name;
  std::string unit;
  Better better = Better::Higher;
  Status status = Status::Pass;
  std::optional<double> base;
  std::optional<double> now;
  std::optional<double> change;
  std::optional<std::array<double, 2>> interval;  ///< The 95% confidence interval of `change`.
  std::optional<double> machine_change;  ///< Seen by the control, and taken out of `change`.
  Witness witness = Witness::None;
  std::optional<double> tolerance;
  std::string rule;
  std::optional<double> detectable;  ///< For a pass: the smallest slowdown it would have caught.
  std::vector<double> base_values;
  std::vector<double> new_values;
  bool profiled = false;  ///< The new value is estimated from an execution under the profiler.
  bool accepted = false;  ///< It is beyond its tolerance, and the change accepts that.

  [[nodiscard]] Metric metric() const { return {name, unit, better}; }
  /// Whether the workload reported it, and kernelgate did not measure or derive it.
  [[nodiscard]] bool is_reported() const {
    return metric_label(name) == name && name != kGeomean && name != kHostMemory &&
           name != kGpuMemory;
  }
};

/// How a kernel relates to those of the base.
enum class Lineage { Same, Renamed, Fused, Split, New, Removed };
constexpr auto names(Lineage) {
  return std::array{"same", "renamed", "fused", "split", "new", "removed"};
}

/// A change in time and its two causes, which add up to it.
struct TimeChange {
  double base_calls = 0;
  double new_calls = 0;
  double base_ns = 0;
  double new_ns = 0;
  double delta_ns = 0;
  double more_calls_ns = 0;
  double slower_calls_ns = 0;
};

struct ShapeResult : TimeChange {
  std::string shape;  ///< "grid / workgroup", or "other" for shapes that one side lacks.
};

/// A property of a kernel that has no noise, and differs.
struct PropertyChange {
  std::string property;  ///< grid, workgroup, vgprs (with AGPRs), sgprs, lds_bytes, scratch_bytes
  std::string base;
  std::string now;
};

struct KernelResult : TimeChange {
  std::string name;
  std::optional<std::string> renamed_from;
  Lineage lineage = Lineage::Same;
  std::vector<std::string> related;  ///< The kernels that this one was fused or split from.
  Status status = Status::Pass;
  double offset_ns = 0;        ///< The added time that vanished kernels or lost calls make up for.
  std::optional<size_t> rank;  ///< The GPU that has most of the added time, if one stands out.
  std::vector<PropertyChange> changes;
  std::vector<ShapeResult> shapes;
  std::string phase;      ///< Empty for a row of the main figures.
  double weight = 1;      ///< Turns the row's times into the units of the main figures.
  bool accepted = false;  ///< It is beyond its tolerance, and the change accepts that.
  /// For a blamed kernel whose machine code is known: each variant, the most notable first.
  std::vector<CodeResult> code;

  /// Whether the kernel is to blame for a red, or for a slowdown that is accepted.
  [[nodiscard]] bool is_blamed() const { return status == Status::Regressed || accepted; }
};

/// The phase of a kernel's sum over the phases that it runs in.
inline constexpr std::string_view kAllPhases = "all phases";

/// " (outside loops)", to follow a name. Empty for the main figures.
inline std::string phase_suffix(const std::string& phase) {
  return phase.empty() ? "" : " (" + phase + ")";
}

/// A loop that both sides have, or the work outside such loops.
struct PhaseResult {
  std::string name;
  std::string kernel;  ///< The costliest kernel.
  std::optional<double> base_iterations;
  std::optional<double> new_iterations;
  double base_ns = 0;
  double new_ns = 0;  ///< Kernel time, at the base's number of iterations or calls.
};

struct RegionResult {
  std::string name;
  Status status = Status::Pass;
  double base_ns = 0;  ///< Kernel time.
  double new_ns = 0;
  double delta_ns = 0;
};

/// Up to `most` kernels or regions, in their original order. Regressed rows are chosen first, then
/// the largest changes.
template <typename Row>
std::vector<const Row*> largest_changes(const std::vector<Row>& rows, size_t most) {
  std::vector<const Row*> chosen;
  for (const Row& row : rows) chosen.push_back(&row);
  const auto last = chosen.begin() + static_cast<ptrdiff_t>(std::min(chosen.size(), most));
  std::ranges::nth_element(chosen, last, {}, [](const Row* row) {
    return std::tuple(row->status != Status::Regressed, -std::abs(row->delta_ns), -row->new_ns,
                      row);
  });
  chosen.erase(last, chosen.end());
  std::ranges::sort(chosen);
  return chosen;
}

/// Short names are made to differ among this many of a workload's kernels: more than any page
/// shows.
inline constexpr size_t kMostLabelled = 1000;

/// The change in wall time per iteration, as parts that add up to `new_ns - base_ns`.
struct Breakdown {
  double base_ns = 0;
  double new_ns = 0;
  double kernel_ns = 0;
  double copy_ns = 0;
  double wait_ns = 0;  ///< Waiting for other ranks in collectives.
  double idle_ns = 0;
  double overlap_ns = 0;  ///< Positive when less work runs side by side than before.
};

/// Many rows of one benchmark, as one result.
struct Sweep {
  size_t rows = 0;  ///< Those that both sides have.
  size_t slower = 0;
  size_t faster = 0;
  double change = 0;   ///< The geometric mean of the rows' changes in speed.
  std::string shared;  ///< What sets the slower rows apart, such as "all 40 with M=16", or empty.
};

struct WorkloadResult {
  std::string id;
  std::string name;
  StringMap params;
  std::optional<std::string> batch;
  std::string target;
  bool gate = true;

  Status status = Status::Missing;
  std::string reason;
  std::set<Flag> flags;
  std::optional<double> change;  ///< The change in speed by the first metric.
  std::vector<std::string> notes;
  std::string log_tail;

  Witness witness = Witness::None;
  std::string compared_with;  ///< The commit that `base` figures come from.
  int executions = 0;         ///< Every launch for timing, on both sides.
  int new_executions = 0;     ///< The executions of each side that the verdict rests on.
  int base_executions = 0;

  Accuracy accuracy = Accuracy::None;
  std::string accuracy_message;
  std::string accuracy_log_tail;

  std::vector<MetricResult> metrics;
  std::optional<Window> window;
  std::optional<Breakdown> breakdown;
  std::vector<KernelResult> kernels;  ///< The regressed first, and then by added time.
  std::vector<RegionResult> regions;
  std::vector<Advice> advice;
  std::optional<Inspection> inspection;  ///< A look inside the worst kernel, on request.
  /// The workload is undecided, yet was measured, and no figure looks worse than its tolerance.
  bool only_noise = false;
  std::vector<PhaseResult> phases;
  std::optional<Acceptance> acceptance;  ///< The trailer by which it is accepted.
  bool count_rose = false;               ///< A `no_more` rule is broken.
  std::optional<Sweep> sweep;
  std::vector<MetricResult> memory;  ///< The peaks that were recorded, whether or not they gate.
  /// In the row that stands for an architecture's machine code: how many kernels have each kind of
  /// change, and how many of them have "regressed".
  std::map<std::string, size_t> kernel_counts;

  /// The total that the main kernel rows are shares of. Nothing if no kernels were compared.
  [[nodiscard]] std::optional<TimeChange> kernel_time() const;
  /// Whether the first metric got worse while the kernel time rose by well under as much.
  [[nodiscard]] bool host_is_cause() const;
  /// Whether it looks slower than its tolerance, and was left undecided since the job was red.
  [[nodiscard]] bool is_unconfirmed_loss() const;
  /// Whether the workload was measured and is no slower than its tolerance allows.
  [[nodiscard]] bool passed() const { return is_green(status); }
  /// Whether the workload failed to run, and the failure is not a known failure.
  [[nodiscard]] bool has_new_failure() const;
  /// Whether the accuracy check failed or crashed, and the failure is not a known failure.
  [[nodiscard]] bool is_inaccurate() const;
  /// Whether the workload turns the job red.
  [[nodiscard]] bool fails() const;
  /// Whether the workload keeps the job from passing without turning the job red.
  [[nodiscard]] bool undecided() const;
};

/// Something that the change under test does to its own gate.
struct GateChange {
  std::string workload;
  std::string what;
  std::string base;
  std::string now;

  bool operator==(const GateChange&) const = default;
};

inline constexpr int kMostShards = 256;  ///< As many jobs as an Actions matrix can have.
inline constexpr size_t kMostAcceptRules = 8;

/// One part of a suite that was split among runners.
struct Shard {
  int index = 1;
  int count = 1;
  std::vector<std::string> elsewhere;  ///< The ids that the other shards are to report.
};

struct Spending {
  int processes = 0;  ///< Executions, accuracy checks and builds.
  double seconds = 0;

  void add(const Spending& other) {
    *this = {processes + other.processes, seconds + other.seconds};
  }
};

/// What a check took of the runner.
struct JobCost {
  Spending screening;
  Spending confirming;
  Spending building;

  void add(const JobCost& other) {
    screening.add(other.screening);
    confirming.add(other.confirming);
    building.add(other.building);
  }
};

/// The verdicts with their evidence. Every other output is rendered from this alone.
struct Report {
  Verdict verdict = Verdict::Inconclusive;
  Origin origin;
  std::optional<uint64_t> pull_request;
  std::string head_commit;  ///< The pull request's head. What was measured is usually a merge.
  std::optional<Shard> shard;
  std::optional<uint32_t> seed;
  double false_alarm_rate = 0;
  std::vector<WorkloadResult> workloads;
  std::vector<GateChange> gate_changes;
  std::vector<std::string> notes;
  std::string accept_command;           ///< What to run to accept the regressions.
  std::optional<int> baselines_behind;  ///< The commits from the oldest baseline to the base.
  std::optional<JobCost> cost;
  std::string accept_trailer;  ///< The other way to accept them, where the suite allows it.
  std::string reproduce_command;
  std::string accept_label;         ///< The label that the trailer needs, if any.
  std::string accept_rule;          ///< The rules that would allow the machine code, one to a line.
  std::vector<CodeResult> kernels;  ///< From `kernelgate code`, the most notable first.
};

/// The target of a report on machine code, which holds for no particular machine.
inline constexpr std::string_view kCodeTarget = "code";

/// The job fails if any workload does. It passes if none is undecided and at least one has passed
/// or was skipped.
Verdict verdict_of(const std::vector<WorkloadResult>& workloads);

/// Whether some workload is undecided, and each undecided workload only because of noise.
bool is_only_noise(const std::vector<WorkloadResult>& workloads);

}  // namespace kernelgate
