#pragma once

#include <optional>

#include "gate/check/check.h"
#include "jobs/out_folder.h"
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

/// The checkout that the current folder belongs to, without what jobs keep there.
Checkout current_checkout(const std::optional<Repository>& repository, const fs::path& out);

/// Everything that executing workloads takes. While a context exists, a signal stops the workload
/// instead of the program.
class JobContext {
 public:
  JobContext(const JobOptions& options, const Plan& plan);

  [[nodiscard]] const fs::path& out() const { return out_.path(); }
  [[nodiscard]] const std::optional<Repository>& repository() const { return repository_; }
  Runner& runner() { return runner_; }
  [[nodiscard]] bool is_set_up() const { return hooks_.fault().empty(); }

  /// Gives up on the workloads if the change would import a package from below `folder`, and then
  /// returns the cause and the remedy.
  std::optional<std::string> refuse_imports_from(const fs::path& folder,
                                                 const std::vector<Workload>& workloads);

  /// The plan's job on this machine, at this commit.
  [[nodiscard]] Job job(const Plan& plan);

  /// What the history will want to know of a run.
  [[nodiscard]] RunContext run_context() const;

  /// Executes requests and shows the progress. The function must not outlive the context or
  /// `progress`.
  Execute executor(Progress& progress);

 private:
  HeldSignals held_;
  OutFolder out_;
  uint32_t seed_;
  std::optional<Repository> repository_;
  Runner runner_;
  SuiteHooks hooks_;
};

}  // namespace kernelgate
