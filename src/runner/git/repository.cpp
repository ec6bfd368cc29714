#include "runner/git/repository.h"

#include <sys/stat.h>

#include "runner/process/environment.h"
#include "runner/process/process.h"
#include "util/error.h"
#include "util/parsing/numbers.h"
#include "util/parsing/regex.h"
#include "util/text.h"

namespace kernelgate {
namespace {

std::vector<std::string> commits_in(const std::optional<std::string>& listing) {
  if (!listing) return {};
  const auto commits = words(*listing);
  return {commits.begin(), commits.end()};
}

std::vector<fs::path> paths_in(const std::optional<std::string>& listing) {
  std::vector<fs::path> paths;
  for (const auto name : listing ? split(*listing, '\0') : std::vector<std::string_view>{}) {
    if (!name.empty()) paths.emplace_back(name);
  }
  return paths;
}

std::string reason_in(const Output& output) {
  static const Regex kReason("^(?:fatal|error): (.*)");
  const auto reason = kReason.captures(output.errors);
  if (!reason.empty()) return "git: " + reason[0];
  return output.errors.empty() ? "git " + output.exit.description : last_lines(output.errors, 1);
}

std::optional<fs::path> enclosing_checkout(const fs::path& folder) {
  for (fs::path above = folder;; above = above.parent_path()) {
    std::error_code absent;
    if (fs::exists(above / ".git", absent)) return above;
    if (!above.has_relative_path()) return std::nullopt;
  }
}

bool have_one_owner(const fs::path& one, const fs::path& other) {
  struct stat first {};
  struct stat second {};
  return stat(one.c_str(), &first) == 0 && stat(other.c_str(), &second) == 0 &&
         first.st_uid == second.st_uid;
}

std::string config_value(const std::string& text) {
  return '"' +
         replace_all(replace_all(replace_all(text, "\\", "\\\\"), "\"", "\\\""), "\n", "\\n") + '"';
}

}  // namespace

std::optional<std::string> Repository::git(std::vector<std::string> arguments,
                                           std::string* fault) const {
  constexpr double kTimeoutSeconds = 30 * 60;
  // A question that a signal cut short would be taken for answered, so only long work gives way.
  const bool is_long = arguments.front() == "fetch" || arguments.front() == "worktree";
  arguments.insert(arguments.begin(), {"git", "--no-optional-locks", "--literal-pathspecs", "-c",
                                       "core.hooksPath=/dev/null"});
  StringMap environment = own_environment();
  environment["GIT_TERMINAL_PROMPT"] = "0";
  // Inside a git hook these variables are set, and would give a new worktree the developer's index.
  for (const char* name : {"GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"}) environment.erase(name);
  if (trusting_config_) environment["GIT_CONFIG_GLOBAL"] = trusting_config_->path() / "config";
  Output output = run_for_output({.arguments = arguments,
                                  .directory = folder_,
                                  .environment = environment,
                                  .timeout_s = kTimeoutSeconds,
                                  .interruptible = is_long});
  if (output.exit.ok()) return std::move(output.text);
  if (fault != nullptr) *fault = reason_in(output);
  return std::nullopt;
}

void Repository::trust(const fs::path& top) {
  // Before 2.38, git takes safe.directory only from the global and the system's configuration.
  const std::string xdg = value_in(own_environment(), "XDG_CONFIG_HOME", "~/.config");
  std::vector<std::string> usual{xdg + "/git/config", "~/.gitconfig"};
  if (environment_value("HOME").empty()) usual.clear();
  if (own_environment().contains("GIT_CONFIG_GLOBAL"))
    usual = {environment_value("GIT_CONFIG_GLOBAL")};
  std::string config;
  for (const std::string& file : usual) config += "[include]\npath = " + config_value(file) + "\n";
  config += "[safe]\ndirectory = " + config_value(top) + "\n";
  trusting_config_ = std::make_shared<TempDir>();
  write_derived_file(trusting_config_->path() / "config", config);
}

std::optional<Repository> Repository::at(const fs::path& folder, std::string* fault) {
  Repository repository(fs::weakly_canonical(folder));
  const std::vector<std::string> question{"rev-parse", "--git-common-dir", "--show-prefix",
                                          "--show-toplevel", "HEAD"};
  std::string reason;
  auto answer = repository.git(question, &reason);
  const auto top = answer ? std::nullopt : enclosing_checkout(repository.folder_);
  // The folder's owner already decides what is run. A stranger's .git further up gets no trust.
  if (top && have_one_owner(*top / ".git", repository.folder_)) {
    repository.trust(*top);
    answer = repository.git(question, &reason);
  }
  const auto lines = answer ? split(*answer, '\n') : std::vector<std::string_view>{};
  if (lines.size() < 4) {
    if (fault != nullptr && top && !contains(reason, "'HEAD'")) *fault = reason;
    return std::nullopt;
  }
  repository.common_folder_ = fs::weakly_canonical(repository.folder_ / lines[0]);
  repository.prefix_ = lines[1];
  repository.top_ = lines[2];
  repository.head_ = lines[3];
  return repository;
}

std::string Repository::uncommitted_changes() const {
  return git({"diff", "--no-ext-diff", "--full-index", "HEAD"}).value_or("");
}

std::vector<fs::path> Repository::changed_since(const std::string& commit) const {
  return paths_in(git({"diff", "--name-only", "--relative", "-z", commit, "--"}));
}

std::vector<std::string> Repository::touched_since(const std::string& commit) const {
  const auto edited = git({"diff", "--name-only", "--no-renames", "--no-relative",
                           "--ignore-submodules=none", "-z", commit, "--"});
  const auto added =
      git({"ls-files", "-z", "--others", "--exclude-standard", "--full-name", "--", top_});
  std::vector<std::string> files;
  for (const fs::path& file :
       paths_in(edited && added ? std::optional(*edited + *added) : std::nullopt))
    files.push_back((top_ / file).lexically_relative(top_ / prefix_));
  return files;
}

std::optional<std::vector<fs::path>> Repository::changed_between(const std::string& from,
                                                                 const std::string& to) const {
  if (!resolve(from) || !resolve(to)) return std::nullopt;
  const auto listing = git({"diff-tree", "-r", "--name-only", "-z", from, to, "--", top_});
  return listing ? std::optional(paths_in(listing)) : std::nullopt;
}

std::vector<fs::path> Repository::tracked(const fs::path& path) const {
  return paths_in(git({"ls-files", "-z", "--", path}));
}

std::vector<fs::path> Repository::untracked() const {
  return paths_in(git({"ls-files", "-z", "--others", "--exclude-standard"}));
}

std::vector<fs::path> Repository::ignored() const {
  return paths_in(
      git({"ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"}));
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

bool Repository::deepen_to(const std::string& base) const {
  // The commits at which a shallow clone is cut off appear to have no parents.
  const auto is_whole = [&] {
    return !is_shallow() || git({"rev-list", "--max-parents=0", base + "..HEAD", "--"}) == "";
  };
  if (is_whole()) return true;
  git({"fetch", "--quiet", "--no-tags", "--depth=1000", "origin", head_, base});
  return is_whole();
}

std::vector<std::pair<std::string, std::string>> Repository::messages_with(
    std::string_view text, const std::string& base) const {
  const std::string log =
      git({"log", "-z", "--no-show-signature", "--format=%H %B", "--max-count=200", "-i", "-F",
           "--grep=" + std::string(text), base.empty() ? "HEAD" : base + "..HEAD", "--"})
          .value_or("");
  std::vector<std::pair<std::string, std::string>> messages;
  for (const std::string_view entry : split(log, '\0')) {
    if (const size_t end = entry.find(' '); end != std::string::npos)
      messages.emplace_back(entry.substr(0, end), entry.substr(end + 1));
  }
  return messages;
}

std::optional<size_t> Repository::count_since(const std::string& from,
                                              const std::string& to) const {
  // In a shallow clone, the commits in between may be missing.
  if (from.empty() || !resolve(from) || !git({"merge-base", from, to})) return std::nullopt;
  return parse_unsigned(trim(git({"rev-list", "--count", from + ".." + to, "--"}).value_or("")));
}

std::string Repository::last_commit_to(const fs::path& path, const std::string& commit) const {
  return std::string(trim(git({"rev-list", "-1", commit, "--", path}).value_or("")));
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
  if (!tip)
    throw Error("git knows no commit '{}'; check the name, or fetch the commit (fetch-depth: 0)",
                ref);
  const auto base = common_ancestor(*tip);
  if (!base)
    throw Error(
        "HEAD and {} have no commit in common here; in a shallow clone, fetch more (fetch-depth: "
        "0)",
        ref);
  return *base;
}

std::optional<std::string> Repository::common_ancestor(const std::string& ref) const {
  const auto base = git({"merge-base", head_, ref});
  return base ? std::optional<std::string>(trim(*base)) : std::nullopt;
}

std::optional<std::string> Repository::upstream_of(const std::string& branch) const {
  if (!resolve("refs/heads/" + branch)) return std::nullopt;
  const std::string remote = git({"config", "branch." + branch + ".remote"}).value_or("origin");
  const auto name = fmt::format("{}/{}", trim(remote), branch);
  return resolve("refs/remotes/" + name) ? std::optional(name) : std::nullopt;
}

bool Repository::fetch(const std::string& commit, std::string* fault) const {
  if (resolve(commit)) return true;
  std::vector<std::string> arguments{"fetch", "--quiet", "--no-tags", "--", "origin", commit};
  if (is_shallow()) arguments.insert(arguments.begin() + 1, "--depth=1");
  return git(arguments, fault).has_value();
}

std::optional<std::string> Repository::file_at(const std::string& commit,
                                               const fs::path& path) const {
  return git(
      {"cat-file", "blob", fmt::format("{}:./{}", commit, fs::proximate(path, folder_).string())});
}

bool Repository::tracks(const fs::path& path) const {
  return !tracked(path).empty();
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
