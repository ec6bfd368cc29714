#pragma once

#include "model/suite.h"

namespace kernelgate {

/// What one try of a command shows about how to gate it.
struct Starter {
  std::string name;
  std::vector<std::string> command;  ///< As a suite spells it.
  Profiler profiler = Profiler::None;
  std::vector<Metric> metrics;  ///< None if the command prints a benchmark's rows.
  std::string build;            ///< A shell script, or empty.
};

}  // namespace kernelgate
