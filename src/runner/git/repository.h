#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "util/io/files.h"

namespace kernelgate {

/// A git checkout, seen from one of its folders. No method changes the checkout's files or index.
class Repository {
 public:
  /// Nothing if the folder is in no repository, the repository has no commit, or git is not
  /// installed.
  static std::optional<Repository> at(const fs::path& folder);

  [[nodiscard]] const std::string& head() const { return head_; }
  /// The folder's path within the checkout.
  [[nodiscard]] const fs::path& prefix() const { return prefix_; }
  /// The git folder that all worktrees of the repository share.
  [[nodiscard]] const fs::path& common_folder() const { return common_folder_; }

  [[nodiscard]] bool dirty() const;
  [[nodiscard]] std::string uncommitted_changes() const;
  /// The tracked files below the folder that differ from a commit.
  [[nodiscard]] std::vector<fs::path> changed_since(const std::string& commit) const;
  [[nodiscard]] std::optional<std::string> resolve(const std::string& ref) const;
  /// A commit's parents. Works in a shallow clone that lacks the parent commits.
  [[nodiscard]] std::vector<std::string> parents(const std::string& commit) const;
  [[nodiscard]] bool is_shallow() const { return fs::exists(common_folder_ / "shallow"); }
  /// The commit and its ancestors, nearest first. A shallow clone is deepened if possible.
  [[nodiscard]] std::vector<std::string> ancestry(const std::string& commit) const;
  /// The first-parent commits after `from` up to `to`, oldest first. Empty unless `from` is an
  /// ancestor of `to`.
  [[nodiscard]] std::vector<std::string> commits_between(const std::string& from,
                                                         const std::string& to) const;
  /// What `git log --format` says of a commit.
  [[nodiscard]] std::string show(const std::string& commit, const std::string& format) const;
  /// The web address of `origin`; empty if the remote's URL has an unusual form.
  [[nodiscard]] std::string web_address() const;
  /// The merge base of HEAD with `ref` or `origin/ref`. Throws Error if there is no merge base.
  [[nodiscard]] std::string merge_base(const std::string& ref) const;
  /// Fetches from `origin` a commit that a shallow clone lacks. Returns whether the clone now has
  /// the commit.
  [[nodiscard]] bool fetch(const std::string& commit) const;

  /// A file's text at a commit. The path is relative to the folder.
  [[nodiscard]] std::optional<std::string> file_at(const std::string& commit,
                                                   const fs::path& path) const;
  [[nodiscard]] bool tracks(const fs::path& path) const;

  /// Throws Error if git refuses.
  void add_worktree(const fs::path& path, const std::string& commit) const;
  void remove_worktree(const fs::path& path) const;

 private:
  explicit Repository(fs::path folder) : folder_(std::move(folder)) {}
  /// Runs git and returns its output. On failure returns nothing, and puts the last line of git's
  /// errors in `fault`.
  std::optional<std::string> git(std::vector<std::string> arguments,
                                 std::string* fault = nullptr) const;

  fs::path folder_;
  fs::path prefix_;
  fs::path common_folder_;
  std::string head_;
};

}  // namespace kernelgate
