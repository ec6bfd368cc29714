#pragma once

#include <optional>
#include <string>
#include <vector>

#include "jobs/job_context.h"

namespace kernelgate {

/// A workload given on the command line instead of in a suite.
struct AdHocOptions {
  std::vector<std::string> command;
  std::optional<std::string> rate;
};

/// The suite's plan, or a plan with the command as its only workload if there is a command. A
/// suite's rules, targets and base hold for that command too.
Plan plan_for(const AdHocOptions& options, const SuiteOptions& suite);

/// Sets the base's build to what the project's files suggest, if the command needs a build. Returns
/// a note that says so.
std::optional<std::string> guess_base_build(const AdHocOptions& options, BaseSettings& base,
                                            const Repository& repository);

/// Executes the workload once, and takes what looks like results in its output as its metrics. The
/// base is asked if it can be, because a figure that the change breaks must be missed. Returns a
/// note that says so, or nothing if the workload failed.
std::optional<std::string> guess_rate(Workload& workload, Runner& runner, bool has_base);

}  // namespace kernelgate
