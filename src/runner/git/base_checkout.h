#pragma once

#include <string>

#include "runner/git/repository.h"
#include "runner/process/lock.h"
#include "runner/runner.h"

namespace kernelgate {

/// The folder that holds the worktrees of all base builds. Empty if the environment names no place.
fs::path bases_folder();

/// A built worktree of one commit, kept in the user's cache for later jobs. Other jobs do not
/// remove the worktree while this object exists.
class BaseCheckout {
 public:
  /// Checks out and builds the commit unless the cache has the build, and makes the worktree the
  /// runner's base. Throws Error, with the end of the log, if the build fails.
  BaseCheckout(const Repository& repository, const std::string& commit,
               const BaseSettings& settings, std::span<const Workload> workloads, Runner& runner,
               const fs::path& log, const Announce& announce);

  [[nodiscard]] const fs::path& root() const { return root_; }

 private:
  std::vector<fs::path> lent_;  ///< The change's Python environments that get a link here.
  fs::path folder_;
  fs::path root_;
  FileLock in_use_;
};

}  // namespace kernelgate
