#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/acceptance.h"
#include "model/command.h"
#include "model/metric.h"
#include "model/summary.h"

namespace kernelgate {

/// The id under which the control's baseline is stored.
inline constexpr std::string_view kControlId = "_control";

enum class Profiler { Rocprofv3, Onednn, Files, None };
constexpr auto names(Profiler) {
  return std::array{"rocprofv3", "onednn", "files", "none"};
}

/// Which executions run under the profiler.
enum class Profiling {
  Separate,  ///< One for the metrics and one for the kernels.
  Combined,  ///< One profiled execution for both.
  Suspects,  ///< As Separate, but kernels are only measured to explain a regression.
  Auto,      ///< As Separate, but a check screens both with one profiled execution where it can.
};
constexpr auto names(Profiling) {
  return std::array{"separate", "combined", "suspects", "auto"};
}

struct AccuracyCheck {
  Command command;
  std::string pass;  ///< A pattern that a correct run prints, or empty.
  std::string fail;  ///< A pattern that a wrong run prints, or empty.
};

/// The commands that a workload can have.
enum class Stage { Prepare, Server, Command, Accuracy };
constexpr auto names(Stage) {
  return std::array{"prepare", "server", "command", "accuracy"};
}

/// What runs commands elsewhere, or several times over.
struct Launcher {
  Command command;
  StringMap paths;  ///< From folders here to what they are called there.
  std::set<Stage> stages;
};

struct Server {
  Command command;
  std::string ready_url;  ///< An address that answers once the server is ready, or empty.
  std::string ready_log;  ///< A pattern that the server prints once it is ready, or empty.
  double ready_timeout_s = 30 * 60;
  double stop_grace_s = 5 * 60;
  bool shared = false;  ///< The cells of a matrix that start it alike use one server.
};

enum class Relation { Equal, Unequal, AtMost, AtLeast, Below, Above };
constexpr auto names(Relation) {
  return std::array{"==", "!=", "<=", ">=", "<", ">"};
}

/// A metric, against a number or another metric.
struct Requirement {
  std::string left;
  Relation relation = Relation::Equal;
  std::string right;

  bool operator==(const Requirement&) const = default;
};

/// The value of `results` for a command that prints its results.
inline constexpr std::string_view kStandardOutput = "stdout";
/// The value of `results` for rows that may stand in either of the command's output streams.
inline constexpr std::string_view kWholeOutput = "(output)";

/// Says which workload a stored result belongs to.
struct Identity {
  std::string id;
  std::string name;
  StringMap params;
  /// The settings that make results comparable, unexpanded.
  StringMap definition;
  std::vector<Metric> metrics;
  std::optional<std::string> batch;
  bool gate = true;
  std::vector<std::string> tags;

  /// The window that `definition` records, if it names a part of the trace or all of it.
  [[nodiscard]] std::optional<Window> recorded_window() const;
};

/// What a workload takes from the rest of its suite.
struct SuiteValues {
  StringMap vars;
  StringMap target_env;
};

/// One cell of a suite entry's matrix, with the defaults applied.
struct Workload : Identity {
  std::vector<std::string> renamed_from;  ///< Earlier ids.
  /// Globs of the files that can affect the workload, or empty for all; and of those that cannot.
  std::vector<std::string> paths;
  std::vector<std::string> paths_ignore;
  std::vector<std::string> code;  ///< The built files that hold its kernels, unexpanded.

  Command prepare;
  Command command;
  std::optional<Server> server;
  Launcher launcher;
  std::optional<int> gpus;
  StringMap env;
  double timeout_s = 30 * 60;
  std::optional<AccuracyCheck> accuracy;
  std::optional<SuiteValues> suite_values;  ///< Set if the workload is from the base's suite.

  std::string results;  ///< The file that the command writes its results to.
  RowFormat row_format;
  std::vector<Metric> counts;  ///< Read like metrics, but only for `requirements` and `per`.
  std::vector<Requirement> requirements;
  std::string per;

  Profiler profiler = Profiler::Rocprofv3;
  Profiling profiling = Profiling::Separate;
  std::string profiler_path;
  std::vector<std::string> profiler_args;
  SummaryOptions summary{.window = {Window::Kind::Steady}, .group_regions = true};

  [[nodiscard]] Stage profiled_stage() const { return server ? Stage::Server : Stage::Command; }
  /// Empty if the workload has no such stage.
  [[nodiscard]] Command command_of(Stage stage) const;
  /// Whether the workload picks values from its results, rather than taking all their rows.
  [[nodiscard]] bool reads_json() const;
  [[nodiscard]] bool prints_results() const {
    return results == kStandardOutput || results == kWholeOutput;
  }
  /// Whether the workload has this id, or was renamed from it.
  [[nodiscard]] bool continues(const std::string& earlier_id) const {
    return id == earlier_id || std::ranges::count(renamed_from, earlier_id) > 0;
  }
};

/// A change that has no noise, so that a rule can refuse any amount of it. Occupancy stands for a
/// loss of waves, which only the machine code shows.
enum class Growth { Calls, Scratch, Vgprs, Sgprs, Lds, Occupancy };
constexpr auto names(Growth) {
  return std::array{"calls", "scratch", "vgprs", "sgprs", "lds", "occupancy"};
}

/// The `rate` or `kernel` of a rule that leaves the tolerance to the workload's own noise.
inline constexpr double kAutomatic = -1;

struct ToleranceRule {
  /// Each field is a glob, and an empty glob selects everything.
  struct Match {
    std::string workload;
    std::string target;
    std::string metric;
    std::string kernel;
    std::string region;

    bool operator==(const Match&) const = default;
  };

  Match match;
  std::optional<double> rate;
  std::optional<double> kernel;
  std::optional<double> impact;
  std::optional<bool> ignore;
  std::optional<std::vector<Growth>> no_more;
  std::string origin;  ///< "kernelgate.yaml:12"
};

/// Kernels matching the glob `from` were replaced by those matching `to`.
struct RenameRule {
  std::string from;
  std::string to;
};

struct Target {
  std::string name;
  std::string arch;
  StringMap env;
};

enum class BaseWhen { Needed, Always };
constexpr auto names(BaseWhen) {
  return std::array{"needed", "always"};
}

struct BaseSettings {
  Command build;
  std::string ref;
  BaseWhen when = BaseWhen::Needed;
  StringMap env;
  Command identity;
  double timeout_s = 3 * 60 * 60;
};

struct Budget {
  int rounds = 20;
  double time_s = std::numeric_limits<double>::infinity();  ///< For all suspects together.
  int retries = 2;
  double gpu_wait_s = 5 * 60;  ///< For the whole job.
  std::optional<int> reds;     ///< Confirming stops once this many workloads are red.
};

/// How a change may accept a slowdown without bringing a baseline.
struct AcceptSettings {
  bool trailer = false;
  std::string label = "accept-slowdown";  ///< Needed too, where the change is not trusted.
};

/// How results are judged.
struct Policy {
  std::vector<ToleranceRule> tolerances;
  std::vector<RenameRule> renames;
  double false_alarm_rate = 0.01;
  Budget budget;
  AcceptSettings accept;
  std::vector<Acceptance>
      acceptances;  ///< Those of the change under test, the newest commit first.
};

struct Suite {
  StringMap vars;
  std::vector<Target> targets;
  BaseSettings base;
  std::optional<Workload> control;
  Policy policy;
  std::vector<Workload> workloads;
  Command setup;
  Command teardown;
  int parallel = 1;  ///< The most GPUs that one-GPU workloads run on side by side.
};

}  // namespace kernelgate
