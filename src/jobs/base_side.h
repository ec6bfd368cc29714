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

  /// The base commit, or else where the work left the main branch, or else HEAD. Only for a
  /// checkout of git.
  [[nodiscard]] std::string nearest_commit() const;

  /// The commits whose runs may serve as baselines, nearest to the base first. None outside git.
  [[nodiscard]] std::vector<std::string> ancestry() const;

  /// Why there is no base commit, or empty.
  [[nodiscard]] const std::string& fault() const { return fault_; }
  /// The folder of `--base-dir`, or empty.
  [[nodiscard]] const fs::path& dir() const { return dir_; }
  /// Whether the runner can execute the base.
  [[nodiscard]] bool is_provided() const { return provided_; }

  /// Builds the base if need be, and points the runner at it.
  BaseBuild provide(JobContext& context);

  /// What a report should say of the base, and of a change that may not have been built.
  [[nodiscard]] std::vector<std::string> notes(JobContext& context) const;

  /// A warning if the change edits source code that is newer than this built file.
  [[nodiscard]] std::optional<std::string> stale_build_warning(const fs::path& built) const;

  /// The base's baselines and suite, or nothing where the base's files are not known.
  [[nodiscard]] std::optional<Baselines> baselines(const fs::path& folder, const Plan& plan) const;
  [[nodiscard]] std::optional<Suite> suite(const SuiteOptions& options) const;

 private:
  [[nodiscard]] std::optional<std::string> file(const fs::path& path) const;
  /// Cause and remedy if the base is the change's own folder or commit.
  [[nodiscard]] std::optional<std::string> same_source() const;
  /// Cause and remedy if the base that has been provided is not another build.
  [[nodiscard]] std::optional<std::string> same_build(JobContext& context);
  [[nodiscard]] bool has_same_identity(Runner& runner) const;
  [[nodiscard]] std::optional<std::string> stale_program_warning(Runner& runner) const;

  BaseSettings settings_;
  StringMap vars_;
  std::vector<Workload> workloads_;
  std::optional<Repository> repository_;
  bool wanted_;
  bool provided_ = false;
  fs::path dir_;
  std::string commit_;
  std::string fault_;
  bool unreachable_ = false;  ///< The fault is that the event's base cannot be fetched.
  std::vector<std::string> notes_;
  std::optional<BaseCheckout> checkout_;
};

}  // namespace kernelgate
