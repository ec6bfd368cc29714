#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "model/code.h"
#include "model/trace.h"

namespace kernelgate {

struct ShapeCost {
  Extent grid{};
  Extent workgroup{};
  double calls = 0;
  double ns = 0;
  std::optional<uint32_t> scratch_bytes;  ///< Kept by shape, as a JIT reuses kernel names.

  void add(const ShapeCost& other, double weight);
};

struct KernelCost {
  double calls = 0;
  double ns = 0;     ///< The kernel's share of the time for which the GPUs worked.
  double noise = 0;  ///< Relative deviation between executions, in an average of several.
  Resources resources;
  std::vector<ShapeCost> shapes;  ///< The few launch shapes that take most time.
  std::vector<double> rank_ns;    ///< The time on each GPU, if there are several.
  double overlap_ns = 0;  ///< The rest of its calls' duration, which other kernels are charged for.
  double growth_ns = 0;   ///< What each iteration of a loop takes more than the one before.

  /// What the kernel's time would add up to if every rank took as long as the slowest, for which
  /// all must wait.
  [[nodiscard]] double critical_ns() const;
  [[nodiscard]] double slowest_rank_ns() const;
  /// The calls that `shapes` covers.
  [[nodiscard]] double calls_in_shapes() const;
  /// The shape with the same grid and workgroup, or null.
  [[nodiscard]] const ShapeCost* shape_like(const ShapeCost& other) const;
  void add_ranks(const KernelCost& other, double weight);
  /// Adds a multiple of the other's calls and times. The noise becomes the mean, weighted by time.
  void add(const KernelCost& other, double weight);
  /// Multiplies the times, and leaves the calls.
  void scale(double factor);
  /// The cost with `overlap_ns` counted in full.
  [[nodiscard]] KernelCost unshared() const;
};

struct RegionCost {
  std::string name;
  double kernel_ns = 0;
  double wall_ns = 0;
  double noise = 0;
};

/// Starts the key of a region that stands for all that a rule's ranges hold, nested ones included.
inline constexpr std::string_view kWithin = "within:";

/// The figures of one window: per iteration, or totals if it has no iterations.
struct Profile {
  Window window;
  std::optional<double> iterations;
  double noise = 0;  ///< Relative deviation of the kernel time between executions.
  std::optional<double> copy_ns;
  std::optional<double> busy_ns;
  std::optional<double> wall_ns;
  std::optional<double> wait_ns;  ///< Waiting in collectives, which is not in `kernels`.
  std::map<std::string, KernelCost> kernels;
  std::map<std::string, RegionCost> regions;  ///< By a key that stays the same between executions.
  /// False for a stats file and for release 0.1, in which each kernel has its full duration.
  bool shares_overlap = false;
  std::optional<double> iteration_ns;  ///< From the start of one iteration to that of the next.
  double iteration_noise = 0;
  std::optional<double> cold_ns;  ///< The kernel time of a cold first iteration that is left out.

  /// The plain sum over all kernels. The time that gates is `kernel_time_ns` in gate/.
  [[nodiscard]] double kernel_ns() const;
  [[nodiscard]] double calls() const;
  [[nodiscard]] double calls_of(const std::string& kernel) const;
  /// How often the loop went round: `iterations`, and a cold one.
  [[nodiscard]] std::optional<double> rounds() const;
  /// Adds a multiple of the other's figures. A figure that one of the two lacks is dropped.
  void add(const Profile& other, double weight);
  /// Counts each iteration as `parts` iterations.
  void divide(double parts);
  [[nodiscard]] Profile divided(double parts) const;
};

/// The times of a profile that scale with its work.
inline constexpr std::array kProfileTimes{&Profile::copy_ns, &Profile::busy_ns, &Profile::wall_ns,
                                          &Profile::wait_ns, &Profile::iteration_ns};

/// A trace as it is compared by default: every loop, and the work that is in no loop.
struct Phases {
  std::vector<Profile> loops;  ///< Per iteration, in the order of the trace.
  /// Where the sample's window belongs among `loops`, if it is a phase just as it is.
  std::optional<size_t> window_at;
  std::optional<Profile> once;  ///< Nothing if there is no loop, since that is the whole trace.
  bool only_window = false;     ///< The user chose the window, so no phase outside it gates.
  std::set<std::string> tuned;  ///< The kernels that an autotuner ran, which are in `once`.
};

/// The GPU just before an execution.
struct MachineState {
  std::optional<int> other_processes;
  std::optional<int> load_percent;
  std::optional<int> shader_mhz;
  std::optional<int> memory_mhz;
  std::optional<double> temperature_c;
  std::string performance_level;
  bool busy = false;  ///< Others still used the GPU when the wait for it ended.
  double waited_s = 0;
};

enum class Outcome {
  Ok,
  Error,        ///< A crash, a timeout, an empty capture or an unreadable rate.
  Inaccurate,   ///< The accuracy check ran and failed.
  Unavailable,  ///< The runner is at fault, so this says nothing of the workload.
  Interrupted,
};
constexpr auto names(Outcome) {
  return std::array{"ok", "error", "inaccurate", "unavailable", "interrupted"};
}

/// What a failure points to, for all that its message and its log say. The base can overrule it.
enum class Suspect {
  Workload,
  Setup,   ///< A file or a command is missing, or the output cannot be read as the suite says.
  Runner,  ///< The outcome is Unavailable, though the change too could cause such a failure.
};
constexpr auto names(Suspect) {
  return std::array{"workload", "setup", "runner"};
}

/// What is kept of one execution.
struct Sample {
  Outcome outcome = Outcome::Ok;
  std::string message;   ///< Why the execution failed.
  std::string log_tail;  ///< The end of a failed execution's log.
  double seconds = 0;    ///< How long the execution took, with any preparation.
  std::map<std::string, double> metrics;
  std::vector<Device> devices;      ///< The GPUs that the capture names.
  std::optional<Profile> whole;     ///< The whole trace, if kernels were recorded.
  std::optional<Profile> windowed;  ///< The workload's window, if it was found.
  std::optional<MachineState> machine;
  std::vector<Metric> rows;            ///< The metrics that a benchmark's results name.
  std::map<std::string, Loss> losses;  ///< The rows that have no value, and why.
  bool profiled = false;               ///< The execution ran under the profiler, even if it failed.
  std::string cause;  ///< Equal for two failures that have one reason; see model/failure.h.
  /// Nothing for a success or a certain fault: the runner's, or a match of an accuracy check's
  /// `fail`.
  std::optional<Suspect> suspect;
  /// For an execution of the base that used the change's code: which file, and the remedy. Only
  /// the journal stores it.
  std::string borrowed;
  std::optional<Phases> phases;  ///< Only for a trace with a timeline, under the window `steady`.
  std::vector<Flaw> flaws;       ///< What was wrong with the capture.
  /// The metrics under the profiler, for `profiling: auto`.
  std::map<std::string, double> profiled_metrics;
  bool estimated = false;        ///< No execution of its own: the metrics are from a profiled one.
  bool static_lds_only = false;  ///< The capture leaves out the LDS that a launch asks for.
  std::map<std::string, double> memory;  ///< Peak bytes, under kHostMemory and kGpuMemory.
  std::vector<std::string> notes;        ///< How the output was read, where that is not obvious.
  std::vector<KernelCode> code;  ///< Of the kernels that ran, if the workload names their files.
  std::string code_fault;        ///< Why those files gave no code.

  [[nodiscard]] bool ok() const { return outcome == Outcome::Ok; }
  /// The capture has a flaw that could not be left out. Such a sample has no profiles.
  [[nodiscard]] bool unsound() const;
  [[nodiscard]] bool is_certainly_the_runners() const {
    return outcome == Outcome::Unavailable && !suspect;
  }
  /// The window if it was found, else the whole trace.
  [[nodiscard]] const std::optional<Profile>& measured() const {
    return windowed ? windowed : whole;
  }
};

/// The metrics that the workload declares, then the rows that any of the samples has.
std::vector<Metric> metrics_of(const Identity& workload, std::span<const Sample> samples);

enum class Side { New, Base };
constexpr auto names(Side) {
  return std::array{"new", "base"};
}

enum class Purpose { Metrics, Kernels, Accuracy };
constexpr auto names(Purpose) {
  return std::array{"metrics", "kernels", "accuracy"};
}

/// One execution that the gate wants.
struct Request {
  static constexpr int kAsPrepared = -1;  ///< Whichever preparation was the last.
  const Workload* workload = nullptr;
  Side side = Side::New;
  Purpose purpose = Purpose::Metrics;
  int preparation = 0;  ///< `prepare` runs afresh whenever this changes for a workload and side.
};

using Execute = std::function<Sample(const Request&)>;

/// The kinds of execution that together measure a workload's metrics and kernels.
std::vector<Purpose> timing_purposes(const Workload& workload);

/// The kinds of execution that screen a workload against its baseline.
std::vector<Purpose> screening_purposes(const Workload& workload);

}  // namespace kernelgate
