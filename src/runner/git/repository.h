#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "util/io/files.h"

namespace kernelgate {

/// A git checkout, seen from one of its folders. No method changes the checkout's files or index.
class Repository {
 public:
  /// Nothing if the folder is in no repository, the repository has no commit, or git is not
  /// installed. If git refuses a checkout that is there, `fault` gets git's reason.
  static std::optional<Repository> at(const fs::path& folder, std::string* fault = nullptr);

  [[nodiscard]] const std::string& head() const { return head_; }
  /// The folder's path within the checkout.
  [[nodiscard]] const fs::path& prefix() const { return prefix_; }
  /// The checkout's top folder, free of links.
  [[nodiscard]] const fs::path& top() const { return top_; }
  /// The git folder that all worktrees of the repository share.
  [[nodiscard]] const fs::path& common_folder() const { return common_folder_; }

  [[nodiscard]] bool dirty() const;
  [[nodiscard]] std::string uncommitted_changes() const;
  /// The tracked files below the folder that differ from a commit.
  [[nodiscard]] std::vector<fs::path> changed_since(const std::string& commit) const;
  /// All files of the checkout that differ from a commit or are untracked, from the folder. A
  /// renamed file is listed under both names. Empty if git cannot tell.
  [[nodiscard]] std::vector<std::string> touched_since(const std::string& commit) const;
  /// The files in which two commits differ, from the top. Nothing if the clone lacks a commit.
  [[nodiscard]] std::optional<std::vector<fs::path>> changed_between(const std::string& from,
                                                                     const std::string& to) const;
  /// The tracked files at or below a path.
  [[nodiscard]] std::vector<fs::path> tracked(const fs::path& path) const;
  /// The files below the folder that git neither tracks nor ignores.
  [[nodiscard]] std::vector<fs::path> untracked() const;
  /// The files and whole folders below the folder that git ignores.
  [[nodiscard]] std::vector<fs::path> ignored() const;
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
  /// Has a shallow clone fetch the commits from `base` to HEAD. Returns whether it has them all.
  [[nodiscard]] bool deepen_to(const std::string& base) const;
  /// The latest commits that mention a text, with their messages, back to `base` if one is given.
  [[nodiscard]] std::vector<std::pair<std::string, std::string>> messages_with(
      std::string_view text, const std::string& base = "") const;
  /// How many commits `to` has that `from` lacks. Nothing if the clone cannot tell.
  [[nodiscard]] std::optional<size_t> count_since(const std::string& from,
                                                  const std::string& to) const;
  /// The last commit up to `commit` that changed the path, or empty.
  [[nodiscard]] std::string last_commit_to(const fs::path& path, const std::string& commit) const;
  /// What `git log --format` says of a commit.
  [[nodiscard]] std::string show(const std::string& commit, const std::string& format) const;
  /// The web address of `origin`; empty if the remote's URL has an unusual form.
  [[nodiscard]] std::string web_address() const;
  /// The merge base of HEAD with `ref` or `origin/ref`. Throws Error if there is no merge base.
  [[nodiscard]] std::string merge_base(const std::string& ref) const;
  [[nodiscard]] std::optional<std::string> common_ancestor(const std::string& ref) const;
  /// A local branch's namesake on its remote, such as `origin/main`.
  [[nodiscard]] std::optional<std::string> upstream_of(const std::string& branch) const;
  /// Fetches from `origin` a commit that the clone lacks. Returns whether the clone now has
  /// the commit, and if not, puts the reason in `fault`.
  [[nodiscard]] bool fetch(const std::string& commit, std::string* fault = nullptr) const;

  /// A file's text at a commit. The path is relative to the folder.
  [[nodiscard]] std::optional<std::string> file_at(const std::string& commit,
                                                   const fs::path& path) const;
  [[nodiscard]] bool tracks(const fs::path& path) const;

  /// Throws Error if git refuses.
  void add_worktree(const fs::path& path, const std::string& commit) const;
  void remove_worktree(const fs::path& path) const;

 private:
  explicit Repository(fs::path folder) : folder_(std::move(folder)) {}
  /// Runs git and returns its output. On failure returns nothing, and puts git's reason in
  /// `fault`.
  std::optional<std::string> git(std::vector<std::string> arguments,
                                 std::string* fault = nullptr) const;
  /// Has git accept a checkout that another user owns, as a container's root finds it.
  void trust(const fs::path& top);

  fs::path folder_;
  fs::path top_;
  std::shared_ptr<const TempDir> trusting_config_;
  fs::path prefix_;
  fs::path common_folder_;
  std::string head_;
};

}  // namespace kernelgate
