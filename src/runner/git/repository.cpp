#include "runner/git/repository.h"

#include "runner/process/environment.h"
#include "runner/process/process.h"
#include "util/error.h"
#include "util/parsing/regex.h"
#include "util/text.h"

namespace kernelgate {
namespace {

std::vector<std::string> commits_in(const std::optional<std::string>& listing) {
  if (!listing) return {};
  const auto commits = words(*listing);
  return {commits.begin(), commits.end()};
}

}  // namespace

std::optional<std::string> Repository::git(std::vector<std::string> arguments,
                                           std::string* fault) const {
  constexpr double kTimeoutSeconds = 30 * 60;
  arguments.insert(arguments.begin(), {"git", "--no-optional-locks", "--literal-pathspecs", "-c",
                                       "core.hooksPath=/dev/null"});
  StringMap environment = own_environment();
  environment["GIT_TERMINAL_PROMPT"] = "0";
  // Inside a git hook these variables are set, and would give a new worktree the developer's index.
  for (const char* name : {"GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"}) environment.erase(name);
  Output output = run_for_output({arguments, folder_, environment, kTimeoutSeconds});
  if (output.exit.ok()) return std::move(output.text);
  if (fault != nullptr)
    *fault =
        output.errors.empty() ? "git " + output.exit.description : last_lines(output.errors, 1);
  return std::nullopt;
}

std::optional<Repository> Repository::at(const fs::path& folder) {
  Repository repository(fs::absolute(folder));
  const std::string answer =
      repository.git({"rev-parse", "--git-common-dir", "--show-prefix", "HEAD"}).value_or("");
  const auto lines = split(answer, '\n');
  if (lines.size() < 3) return std::nullopt;
  repository.common_folder_ = fs::weakly_canonical(repository.folder_ / lines[0]);
  repository.prefix_ = lines[1];
  repository.head_ = lines[2];
  return repository;
}

std::string Repository::uncommitted_changes() const {
  return git({"diff", "--no-ext-diff", "--full-index", "HEAD"}).value_or("");
}

std::vector<fs::path> Repository::changed_since(const std::string& commit) const {
  const std::string names =
      git({"diff", "--name-only", "--relative", "-z", commit, "--"}).value_or("");
  std::vector<fs::path> files;
  for (const auto name : split(names, '\0')) {
    if (!name.empty()) files.emplace_back(name);
  }
  return files;
}

bool Repository::dirty() const {
  return !git({"status", "--porcelain", "--untracked-files=no"}).value_or("").empty();
}

std::optional<std::string> Repository::resolve(const std::string& ref) const {
  if (ref.starts_with('-')) return std::nullopt;
  const auto commit = git({"rev-parse", "--verify", "--quiet", ref + "^{commit}"});
  return commit ? std::optional<std::string>(trim(*commit)) : std::nullopt;
}

std::vector<std::string> Repository::parents(const std::string& commit) const {
  constexpr std::string_view kKey = "parent ";
  const std::string text = git({"cat-file", "commit", commit}).value_or("");
  std::vector<std::string> found;
  for (const auto line : split(text, '\n')) {
    if (line.empty()) break;
    if (line.starts_with(kKey)) found.emplace_back(line.substr(kKey.size()));
  }
  return found;
}

std::vector<std::string> Repository::ancestry(const std::string& commit) const {
  if (is_shallow()) git({"fetch", "--quiet", "--no-tags", "--depth=1000", "origin", commit});
  return commits_in(git({"rev-list", "--date-order", "--max-count=20000", commit, "--"}));
}

std::vector<std::string> Repository::commits_between(const std::string& from,
                                                     const std::string& to) const {
  if (!git({"merge-base", "--is-ancestor", from, to})) return {};
  return commits_in(git({"rev-list", "--first-parent", "--reverse", from + ".." + to, "--"}));
}

std::string Repository::show(const std::string& commit, const std::string& format) const {
  return std::string(trim(
      git({"log", "-1", "--no-show-signature", "--format=" + format, commit, "--"}).value_or("")));
}

std::string Repository::web_address() const {
  // The part before an @ may be a token.
  static const Regex kRemote(
      R"(\A(?:https://(?:[^/]*@)?|(?:ssh://)?git@)([\w.-]+)[:/]([\w./-]+?)(?:\.git)?\s*\z)");
  const auto parts = kRemote.captures(git({"config", "remote.origin.url"}).value_or(""));
  return parts.empty() ? "" : fmt::format("https://{}/{}", parts[0], parts[1]);
}

std::string Repository::merge_base(const std::string& ref) const {
  auto tip = resolve(ref);
  if (!tip) tip = resolve("origin/" + ref);
  if (!tip) throw Error("git knows no commit '{}'; check the name, or fetch the commit", ref);
  const auto base = git({"merge-base", head_, *tip});
  if (!base)
    throw Error(
        "HEAD and {} have no commit in common here; in a shallow clone, fetch more (fetch-depth: "
        "0)",
        ref);
  return std::string(trim(*base));
}

bool Repository::fetch(const std::string& commit) const {
  if (resolve(commit)) return true;
  if (commit.starts_with('-') || !is_shallow()) return false;
  return git({"fetch", "--quiet", "--no-tags", "--depth=1", "origin", commit}).has_value();
}

std::optional<std::string> Repository::file_at(const std::string& commit,
                                               const fs::path& path) const {
  return git(
      {"cat-file", "blob", fmt::format("{}:./{}", commit, fs::proximate(path, folder_).string())});
}

bool Repository::tracks(const fs::path& path) const {
  return !git({"ls-files", "--", path}).value_or("").empty();
}

void Repository::add_worktree(const fs::path& path, const std::string& commit) const {
  std::string fault;
  if (!git({"worktree", "add", "--force", "--detach", path, commit}, &fault))
    throw Error("cannot check out {}: {}", commit, fault);
}

void Repository::remove_worktree(const fs::path& path) const {
  if (fs::exists(path)) git({"worktree", "remove", "--force", path});
  fs::remove_all(path);
}

}  // namespace kernelgate
