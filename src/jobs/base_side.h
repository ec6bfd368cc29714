#pragma once

#include <optional>
#include <string>

#include "github/event.h"
#include "jobs/job_context.h"
#include "runner/git/base_checkout.h"

namespace kernelgate {

struct BaseOptions {
  std::optional<std::string> dir;
  std::optional<std::string> ref;
  std::optional<std::string> database;
};

/// The code before the change: its files, and on demand its build.
class BaseSide {
 public:
  /// Throws Error if the options name a base that does not exist.
  BaseSide(const BaseOptions& options, const Plan& plan,
           const std::optional<Repository>& repository, const ActionsEvent& event);

  /// Whether the options or the suite ask for a base build.
  [[nodiscard]] bool wanted() const { return wanted_; }
  [[nodiscard]] const std::string& commit() const { return commit_; }

  /// The commits whose runs may serve as baselines, nearest to the base first. None outside git.
  [[nodiscard]] std::vector<std::string> ancestry() const;

  /// Builds the base if need be, and points the runner at it.
  BaseBuild provide(JobContext& context);

  /// Signs that the two sides did not run the code that they stand for.
  [[nodiscard]] std::vector<std::string> warnings(const std::vector<Workload>& workloads,
                                                  JobContext& context) const;

  /// The base's baselines and suite, or nothing where the base's files are not known.
  [[nodiscard]] std::optional<Baselines> baselines(const fs::path& folder, const Plan& plan) const;
  [[nodiscard]] std::optional<Suite> suite(const SuiteOptions& options) const;

 private:
  [[nodiscard]] std::optional<std::string> file(const fs::path& path) const;
  [[nodiscard]] bool runs_new_code(Runner& runner) const;

  BaseSettings settings_;
  StringMap vars_;
  Workload identity_scope_;  ///< `base.identity` runs with a workload's environment.
  std::optional<Repository> repository_;
  bool wanted_;
  bool provided_ = false;
  fs::path dir_;
  std::string commit_;
  std::string fault_;  ///< Why no base commit was found.
  std::optional<BaseCheckout> checkout_;
};

}  // namespace kernelgate
