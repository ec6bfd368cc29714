#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "util/io/files.h"

namespace kernelgate {

/// A git checkout, seen from one of its folders. Nothing here changes its files or its index.
class Repository {
 public:
  /// Nothing if the folder is in no repository, that has no commit, or git is not installed.
  static std::optional<Repository> at(const fs::path& folder);

  [[nodiscard]] const std::string& head() const { return head_; }
  /// The folder's path within the checkout.
  [[nodiscard]] const fs::path& prefix() const { return prefix_; }
  /// The same for all worktrees of one repository.
  [[nodiscard]] const fs::path& common_folder() const { return common_folder_; }

  [[nodiscard]] bool dirty() const;
  [[nodiscard]] std::string uncommitted_changes() const;
  /// The tracked files below the folder that differ from a commit.
  [[nodiscard]] std::vector<fs::path> changed_since(const std::string& commit) const;
  [[nodiscard]] std::optional<std::string> resolve(const std::string& ref) const;
  /// Also in a shallow clone, which may lack the parents themselves.
  [[nodiscard]] std::vector<std::string> parents(const std::string& commit) const;
  [[nodiscard]] bool is_shallow() const { return fs::exists(common_folder_ / "shallow"); }
  /// The commit and its ancestors, nearest first. A shallow clone is deepened if it can be.
  [[nodiscard]] std::vector<std::string> ancestry(const std::string& commit) const;
  /// Those after `from` up to `to`, oldest first, by first parents. None unless `from` leads there.
  [[nodiscard]] std::vector<std::string> commits_between(const std::string& from,
                                                         const std::string& to) const;
  /// What `git log --format` says of a commit.
  [[nodiscard]] std::string show(const std::string& commit, const std::string& format) const;
  /// The web address of `origin`, if it has a usual one.
  [[nodiscard]] std::string web_address() const;
  /// Where HEAD left `ref`, or `origin/ref`. Throws Error if there is no such place.
  [[nodiscard]] std::string merge_base(const std::string& ref) const;
  /// Gets a commit that a shallow clone lacks from `origin`. Returns whether it is there now.
  [[nodiscard]] bool fetch(const std::string& commit) const;

  /// Paths are relative to the folder.
  [[nodiscard]] std::optional<std::string> file_at(const std::string& commit,
                                                   const fs::path& path) const;
  [[nodiscard]] bool tracks(const fs::path& path) const;

  /// Throws Error if git refuses.
  void add_worktree(const fs::path& path, const std::string& commit) const;
  void remove_worktree(const fs::path& path) const;

 private:
  explicit Repository(fs::path folder) : folder_(std::move(folder)) {}
  /// Its output, or nothing if it failed, with git's last words in `fault`.
  std::optional<std::string> git(std::vector<std::string> arguments,
                                 std::string* fault = nullptr) const;

  fs::path folder_;
  fs::path prefix_;
  fs::path common_folder_;
  std::string head_;
};

}  // namespace kernelgate
