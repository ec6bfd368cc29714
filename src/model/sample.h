#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/suite.h"
#include "model/trace.h"

namespace kernelgate {

struct ShapeCost {
  Extent grid{};
  Extent workgroup{};
  double calls = 0;
  double ns = 0;
  std::optional<uint32_t> scratch_bytes;  ///< If any. A JIT builds several kernels of one name.
};

struct KernelCost {
  double calls = 0;
  double ns = 0;
  double noise = 0;  ///< Relative deviation between executions, in an average of several.
  Resources resources;
  std::vector<ShapeCost> shapes;  ///< The largest few.
  std::vector<double> rank_ns;    ///< Empty for one device.

  /// What it would add up to if every rank took as long as the slowest, for which all must wait.
  [[nodiscard]] double critical_ns() const;
  /// The one with that grid and workgroup, or null.
  [[nodiscard]] const ShapeCost* shape_like(const ShapeCost& other) const;
  void add_ranks(const KernelCost& other, double weight);
};

struct RegionCost {
  std::string name;
  double kernel_ns = 0;
  double wall_ns = 0;
  double noise = 0;
};

/// Starts the key of a region that stands for all that a rule's ranges hold, nested ones included.
inline constexpr std::string_view kWithin = "within:";

/// Starts the name of a window that is the whole trace, per unit of a metric.
inline constexpr std::string_view kPerUnit = "per:";

/// The figures of one window: per iteration, or totals if it has no iterations.
struct Profile {
  std::string window = "all";
  std::optional<double> iterations;
  double noise = 0;  ///< Of the total kernel time.
  std::optional<double> copy_ns;
  std::optional<double> busy_ns;
  std::optional<double> wall_ns;
  std::optional<double> wait_ns;  ///< In collectives, which is left out of their own time.
  std::map<std::string, KernelCost> kernels;
  std::map<std::string, RegionCost> regions;  ///< By a key that stays the same between executions.

  [[nodiscard]] double kernel_ns() const;
  /// With each iteration taken for that many.
  [[nodiscard]] Profile divided(double parts) const;
};

/// The GPU just before an execution.
struct MachineState {
  std::optional<int> other_processes;
  std::optional<int> load_percent;
  std::optional<int> shader_mhz;
  std::optional<int> memory_mhz;
  std::optional<double> temperature_c;
  std::string performance_level;
  bool busy = false;  ///< Still in use by others when the wait ended.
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

/// What is kept of one execution.
struct Sample {
  Outcome outcome = Outcome::Ok;
  std::string message;   ///< Why it is not Ok.
  std::string log_tail;  ///< Likewise.
  double seconds = 0;    ///< What it cost, with any preparation.
  std::map<std::string, double> metrics;
  std::vector<Device> devices;      ///< As the capture names them.
  std::optional<Profile> whole;     ///< Present if it was profiled.
  std::optional<Profile> windowed;  ///< Present if the workload's window was found.
  std::optional<MachineState> machine;
  std::vector<Metric> rows;            ///< The metrics that its results brought along.
  std::map<std::string, Loss> losses;  ///< Those of them that have no value.

  [[nodiscard]] bool ok() const { return outcome == Outcome::Ok; }
  /// The window if it was found, else the whole trace.
  [[nodiscard]] const std::optional<Profile>& measured() const {
    return windowed ? windowed : whole;
  }
};

/// Those that the workload declares, then the rows that any of the samples has.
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

/// Those of them that a first look at the workload takes.
std::vector<Purpose> screening_purposes(const Workload& workload);

}  // namespace kernelgate
