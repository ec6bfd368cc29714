#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <optional>
#include <string>
#include <vector>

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
};
constexpr auto names(Profiling) {
  return std::array{"separate", "combined", "suspects"};
}

struct AccuracyCheck {
  Command command;
  std::string pass;  ///< Patterns; either may be empty.
  std::string fail;
};

/// What says which workload a stored result belongs to.
struct Identity {
  std::string id;
  std::string name;
  StringMap params;
  /// The settings that make results comparable, unexpanded.
  StringMap definition;
  std::vector<Metric> metrics;
  std::optional<std::string> batch;
  bool gate = true;
};

/// One cell of a suite entry's matrix, with the defaults applied.
struct Workload : Identity {
  std::vector<std::string> renamed_from;  ///< Earlier ids.
  std::vector<std::string> tags;

  Command prepare;
  Command command;
  Command launcher;
  StringMap env;
  double timeout_s = 30 * 60;
  std::optional<AccuracyCheck> accuracy;

  Profiler profiler = Profiler::Rocprofv3;
  Profiling profiling = Profiling::Separate;
  std::string profiler_path;
  std::vector<std::string> profiler_args;
  SummaryOptions summary{.window = {Window::Kind::Steady}, .group_regions = true};

  /// Whether it has this id, or had it.
  [[nodiscard]] bool continues(const std::string& earlier_id) const {
    return id == earlier_id || std::ranges::count(renamed_from, earlier_id) > 0;
  }
};

/// A change that has no noise, so that a rule can refuse any amount of it.
enum class Growth { Calls, Scratch, Vgprs, Sgprs, Lds };
constexpr auto names(Growth) {
  return std::array{"calls", "scratch", "vgprs", "sgprs", "lds"};
}

struct ToleranceRule {
  /// Globs; an empty one selects everything.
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
  double time_s = std::numeric_limits<double>::infinity();  ///< For confirming suspects.
  int retries = 2;
  double gpu_wait_s = 5 * 60;  ///< For the whole job.
};

/// How results are judged.
struct Policy {
  std::vector<ToleranceRule> tolerances;
  std::vector<RenameRule> renames;
  double false_alarm_rate = 0.01;
  Budget budget;
};

struct Suite {
  StringMap vars;
  std::vector<Target> targets;
  BaseSettings base;
  std::optional<Workload> control;
  Policy policy;
  std::vector<Workload> workloads;
};

}  // namespace kernelgate
