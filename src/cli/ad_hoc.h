#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/session.h"

namespace kernelgate {

/// A workload given on the command line instead of in a suite.
struct AdHocOptions {
  std::vector<std::string> command;
  std::optional<std::string> rate;
  std::string profiler;

  void declare(Options& options);
};

/// The command as the one workload. If there is a suite, its rules, targets and base still hold.
Suite ad_hoc_suite(const AdHocOptions& options, const SuiteOptions& suite_options);

/// Executes the workload once, and takes what looks like a rate in its output as its metrics.
/// Returns a note on that.
std::string guess_rate(Workload& workload, Runner& runner);

}  // namespace kernelgate
