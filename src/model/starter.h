#pragma once

#include "model/suite.h"

namespace kernelgate {

/// What a trial run of a command shows about how to gate the command.
struct Starter {
  std::string name;
  std::vector<std::string> command;  ///< The command as a suite spells it.
  Profiler profiler = Profiler::None;
  std::vector<Metric> metrics;  ///< Empty if the command prints a benchmark's rows.
  std::string build;            ///< A shell script, or empty.
};

}  // namespace kernelgate
