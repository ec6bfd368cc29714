#include "runner/git/base_checkout.h"

#include <algorithm>

#include "runner/process/environment.h"
#include "runner/process/secrets.h"
#include "util/text.h"

namespace kernelgate {
namespace {

constexpr size_t kBuildsKept = 4;

fs::path cache_folder() {
  if (const auto own = environment_value("KERNELGATE_CACHE_DIR"); !own.empty())
    return fs::absolute(own);
  if (const auto cache = environment_value("XDG_CACHE_HOME"); !cache.empty())
    return fs::absolute(cache) / "kernelgate";
  if (const auto home = environment_value("HOME"); !home.empty())
    return fs::absolute(home) / ".cache/kernelgate";
  throw Error("there is no place for base builds; set KERNELGATE_CACHE_DIR");
}

/// A build's folder in the cache, named after the commit and the way of building.
fs::path folder_for(const Repository& repository, const std::string& commit,
                    const BaseSettings& settings, const StringMap& vars) {
  std::string recipe =
      repository.prefix().string() + "\n" + shell_line(settings.build.arguments(vars));
  for (const auto& [name, value] : settings.env)
    recipe += fmt::format("\n{}={}", name, expand(value, vars));
  return cache_folder() / "bases" / fingerprint(repository.common_folder().string()) /
         fmt::format("{}-{}", commit, fingerprint(recipe));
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

BaseCheckout::BaseCheckout(const Repository& repository, const std::string& commit,
                           const BaseSettings& settings, const StringMap& vars, Runner& runner,
                           const fs::path& log, const Announce& announce)
    : folder_(folder_for(repository, commit, settings, vars)),
      root_((folder_ / repository.prefix() / "").parent_path()),
      in_use_(beside(folder_, ".used")) {
  FileLock building(beside(folder_, ".building"));
  if (!in_use_.lock(FileLock::Mode::Shared) || !building.lock()) throw Error("interrupted");
  runner.invocations().set_base(root_);
  if (!fs::exists(beside(folder_, ".built")) || !fs::exists(folder_)) {
    announce(fmt::format("building {} in {}", commit.substr(0, 7), folder_.string()));
    fs::remove(beside(folder_, ".built"));
    repository.remove_worktree(folder_);
    repository.add_worktree(folder_, commit);
    if (!settings.build.empty()) {
      Invocation build = runner.invocations().local(settings.build, Side::Base);
      build.timeout_s = settings.timeout_s;
      build.output = fs::path(log).replace_extension("running");
      announce(describe(build));
      const Exit exit = run_process(build);
      Secrets(build.environment).publish_log(build.output, log);
      if (!exit.ok()) {
        throw Error("base.build {} (see {} in --out). {}", exit.description,
                    log.filename().string(), last_lines(read_tail(log, 4096), 1));
      }
    }
  }
  write_file(beside(folder_, ".built"), commit + "\n");
  remove_old_builds(repository, folder_.parent_path());
}

}  // namespace kernelgate
