#pragma once

#include "model/suite.h"

namespace kernelgate {

/// The build script of a project that needs no build. It still asks for a checkout of the base.
inline constexpr std::string_view kNothingToBuild = "true";

/// How a project is built.
struct ProjectBuild {
  std::string script;      ///< A shell script that builds a checkout in place, or empty.
  StringMap env;           ///< What the base needs in order to find its build.
  bool is_needed = false;  ///< The present checkout was built in this way.
  std::string install;  ///< A script that sets the change up in a workflow, if `script` does not.
};

/// What a command's output suggests to judge the command by.
struct Guess {
  std::vector<Metric> metrics;  ///< Empty if the command prints a benchmark's rows.
  std::string description;      ///< Lets the user check the guess.

  [[nodiscard]] bool is_duration() const { return !metrics.empty() && metrics[0].regex.empty(); }
};

/// What a trial run of a command shows about how to gate the command.
struct Starter {
  std::string name;
  std::vector<std::string> command;  ///< The command as a suite spells it.
  Profiler profiler = Profiler::None;
  std::string why_not_rocprofv3;
  Guess guess;
  ProjectBuild build;
};

}  // namespace kernelgate
