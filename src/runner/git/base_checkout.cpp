#include "runner/git/base_checkout.h"

#include <algorithm>

#include "runner/process/environment.h"
#include "runner/process/publish.h"
#include "util/parsing/regex.h"
#include "util/secrets.h"
#include "util/text.h"

namespace kernelgate {
namespace {

constexpr size_t kBuildsKept = 4;

/// Whether the variable tells one job, login or terminal from another. Any other variable may be
/// read by something that a build runs.
bool is_of_one_job(const std::string& name) {
  static const Regex kOfOneJob(
      R"(\A(_|PWD|OLDPWD|SHLVL|HOSTNAME|TMPDIR|\w*_VISIBLE_DEVICES|GPU_DEVICE_ORDINAL)"
      R"(|(GITHUB|RUNNER|INPUT|JOB|CI|GITLAB|BUILDKITE|JENKINS|SLURMD?|PBS|LSB|KERNELGATE)_\w*)"
      R"(|BUILD_(ID|NUMBER|TAG|URL)|INVOCATION_ID|JOURNAL_STREAM|SYSTEMD_\w*|\w*_PID)"
      R"(|(SSH|XDG|DBUS|SUDO|GPG|GNOME|KONSOLE|KITTY|ALACRITTY|WEZTERM|VSCODE|WSL|WT|DIRENV)_\w*)"
      R"(|TERM\w*|COLORTERM|TMUX\w*|STY|WINDOW(ID)?|\w*DISPLAY|XAUTHORITY|COLUMNS|LINES|PS1)"
      R"(|\w*_SESSION(_ID|_KEY)?|SESSION_MANAGER|KRB5CCNAME)\z)");
  return kOfOneJob.found_in(name) || is_secret(name);
}

/// Copies the files in which an install records the version, and which git ignores. They hold no
/// code that could be the change, and a package cannot be imported without them.
void copy_version_files(const Repository& repository, const fs::path& root) {
  static const Regex kVersionFile(R"(\A_*version_*\.py\z)");
  for (const fs::path& file : repository.ignored()) {
    std::error_code absent;  // The base may lack the package.
    if (kVersionFile.found_in(file.filename().string()))
      fs::copy_file(repository.top() / repository.prefix() / file, root / file,
                    fs::copy_options::skip_existing, absent);
  }
}

/// A build's folder in the cache, named after the commit and all that the build is given.
fs::path folder_for(const Repository& repository, const std::string& commit,
                    const BaseSettings& settings, const InvocationBuilder& invocations,
                    const std::vector<fs::path>& lent) {
  if (bases_folder().empty())
    throw Error("there is no place for base builds; set KERNELGATE_CACHE_DIR");
  std::vector<std::string> recipe{repository.prefix()};
  recipe.insert(recipe.end(), lent.begin(), lent.end());
  if (!settings.build.empty()) {
    const Invocation build = invocations.for_any_base(settings.build);
    StringMap from_suite = settings.env;
    from_suite.insert(invocations.target().env.begin(), invocations.target().env.end());
    recipe.insert(recipe.end(), {invocations.target().arch, shell_line(build.arguments)});
    for (const auto& [name, value] : build.environment) {
      if (from_suite.contains(name) || !is_of_one_job(name))
        recipe.insert(recipe.end(), {name, value});
    }
  }
  return bases_folder() / fingerprint(repository.common_folder().string()) /
         fmt::format("{}-{}", commit, fingerprint(shell_line(recipe)));
}

fs::path beside(const fs::path& folder, const char* extension) {
  return fs::path(folder).replace_extension(extension);
}

/// Removes the least recently used builds, except for builds that are in use.
void remove_old_builds(const Repository& repository, const fs::path& parent) {
  std::vector<std::pair<fs::file_time_type, fs::path>> builds;
  std::error_code ignored;  // A build that never finished counts as the oldest.
  for (const auto& entry : fs::directory_iterator(parent)) {
    if (entry.is_directory())
      builds.emplace_back(fs::last_write_time(beside(entry, ".built"), ignored), entry);
  }
  std::ranges::sort(builds, std::greater());
  for (size_t i = kBuildsKept; i < builds.size(); ++i) {
    const fs::path& folder = builds[i].second;
    if (FileLock lock(beside(folder, ".used")); lock.try_lock()) {
      fs::remove(beside(folder, ".built"));
      repository.remove_worktree(folder);
    }
  }
}

}  // namespace

fs::path bases_folder() {
  for (const auto& [variable, below] : {std::pair{"KERNELGATE_CACHE_DIR", "bases"},
                                        {"XDG_CACHE_HOME", "kernelgate/bases"},
                                        {"HOME", ".cache/kernelgate/bases"}}) {
    const std::string folder = environment_value(variable);
    std::error_code unreadable;
    if (!folder.empty()) {
      const fs::path named = fs::absolute(folder) / below;
      const fs::path real = fs::weakly_canonical(named, unreadable);
      return unreadable ? named : real;
    }
  }
  return {};
}

BaseCheckout::BaseCheckout(const Repository& repository, const std::string& commit,
                           const BaseSettings& settings, std::span<const Workload> workloads,
                           Runner& runner, const fs::path& log, const Announce& announce)
    : lent_(runner.guard().environments_in_scripts(workloads)),
      folder_(folder_for(repository, commit, settings, runner.invocations(), lent_)),
      root_((folder_ / repository.prefix() / "").parent_path()),
      in_use_(beside(folder_, ".used")) {
  FileLock building(beside(folder_, ".building"));
  if (!in_use_.lock(FileLock::Mode::Shared) || !building.lock()) throw Error("interrupted");
  if (!fs::exists(beside(folder_, ".built")) || !fs::exists(folder_)) {
    announce(fmt::format("building {} in {}", short_commit(commit), folder_.string()));
    fs::remove(beside(folder_, ".built"));
    repository.remove_worktree(folder_);
    repository.add_worktree(folder_, commit);
    if (!settings.build.empty()) {
      runner.invocations().set_base(root_);
      Invocation build = runner.invocations().local(settings.build, Side::Base);
      build.timeout_s = settings.timeout_s;
      const RawLog raw(log);
      build.output = raw.path();
      announce(describe(build));
      const Exit exit = run_process(build);
      raw.publish();
      if (!exit.ok()) {
        const std::string last = last_lines(read_tail(log, 4096), 1);
        throw Error("base.build {} (see {} in --out){}{}", exit.description,
                    log.filename().string(), last.empty() ? "" : ". ", last);
      }
    }
  }
  copy_version_files(repository, root_);
  for (const fs::path& environment : lent_) {
    std::error_code has_its_own;
    fs::create_directory_symlink(environment, root_ / environment.filename(), has_its_own);
  }
  runner.invocations().set_base(root_);
  write_file(beside(folder_, ".built"), commit + "\n");
  remove_old_builds(repository, folder_.parent_path());
}

}  // namespace kernelgate
