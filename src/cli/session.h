#pragma once

#include <optional>

#include "cli/progress.h"
#include "cli/selection.h"
#include "gate/check/check.h"
#include "runner/git/repository.h"
#include "runner/process/signals.h"
#include "runner/runner.h"
#include "runner/suite_hooks.h"

namespace kernelgate {

/// The options of every command that executes workloads.
struct JobOptions : SuiteOptions {
  std::string out = "kernelgate-out";
  std::optional<int> seed;
  bool verbose = false;
  bool keep_captures = false;

  void declare(Options& options);
};

/// Everything that executing workloads takes. While it exists, a signal stops the workload instead
/// of the program.
class JobContext {
 public:
  JobContext(const JobOptions& options, const Plan& plan);

  [[nodiscard]] const fs::path& out() const { return out_; }
  [[nodiscard]] const std::optional<Repository>& repository() const { return repository_; }
  Runner& runner() { return runner_; }
  [[nodiscard]] bool is_set_up() const { return hooks_.fault().empty(); }

  /// A job for the plan, with no baselines yet.
  [[nodiscard]] Job job(const Plan& plan);

  /// What the history will want to know of a run.
  [[nodiscard]] RunContext run_context() const;

  /// Executes requests and shows the progress. It is valid as long as the session and `progress`.
  Execute executor(Progress& progress);

 private:
  HeldSignals held_;
  fs::path out_;
  uint32_t seed_;
  std::optional<Repository> repository_;
  Runner runner_;
  SuiteHooks hooks_;
};

}  // namespace kernelgate
