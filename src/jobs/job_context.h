#pragma once

#include <optional>

#include "gate/check/check.h"
#include "jobs/plan.h"
#include "jobs/progress.h"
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
};

/// Creates the folder for results, and keeps it out of git. Returns its absolute path.
fs::path prepare_out(const fs::path& out);

/// Everything that executing workloads takes. While a context exists, a signal stops the workload
/// instead of the program.
class JobContext {
 public:
  JobContext(const JobOptions& options, const Plan& plan);

  [[nodiscard]] const fs::path& out() const { return out_; }
  [[nodiscard]] const std::optional<Repository>& repository() const { return repository_; }
  Runner& runner() { return runner_; }
  [[nodiscard]] bool is_set_up() const { return hooks_.fault().empty(); }

  /// The plan's job on this machine, at this commit.
  [[nodiscard]] Job job(const Plan& plan);

  /// What the history will want to know of a run.
  [[nodiscard]] RunContext run_context() const;

  /// Executes requests and shows the progress. The function must not outlive the context or
  /// `progress`.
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
