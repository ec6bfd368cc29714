#include "runner/git/base_checkout.h"

#include <algorithm>

#include "runner/process/environment.h"
#include "runner/process/secrets.h"
#include "util/parsing/regex.h"
#include "util/text.h"

namespace kernelgate {
namespace {

constexpr size_t kBuildsKept = 4;

/// The variables that can change what a build makes: those that the suite sets, those that
/// compilers read, and those that the command or the project's build files name.
StringMap build_variables(const Repository& repository, const std::string& commit,
                          const Invocation& build, const StringMap& settings) {
  static const Regex kToolchain(
      R"(\A(CC|CXX|FC|\w*FLAGS|\w*PATH|\w*_TARGETS|\w*_ARCH\w*|VIRTUAL_ENV|CONDA_PREFIX|(CMAKE|CUDA|HIP|ROCM|USE)_\w*)\z)");
  static const Regex kOfOneJob(
      R"(\A(_|PWD|OLDPWD|SHLVL|HOSTNAME|TERM|TMPDIR|\w*_VISIBLE_DEVICES|(GITHUB|RUNNER|CI|SLURM|SSH|XDG|KERNELGATE)_\w*)\z)");
  std::vector<std::string> globs{"*.sh",    "*Makefile", "*.mk",        "*CMakeLists.txt",
                                 "*.cmake", "*setup.py", "*meson.build"};
  for (const std::string& word : command_words(build)) {
    const fs::path file = fs::path(replace_all(word, "{root}/", "")).lexically_normal();
    if (file.is_relative() && is_code(file) && *file.begin() != "..")
      globs.push_back(with_escapes(file.string(), "*?[\\", "\\{}"));
  }
  std::vector<std::string> names;
  for (const auto& [name, value] : build.environment) {
    if (!name.empty() && !kOfOneJob.found_in(name) && !is_secret(name)) names.push_back(name);
  }
  const auto in_files = repository.words_in(commit, names, globs);
  const std::string line = join(build.arguments, " ");
  StringMap variables;
  for (const auto& [name, value] : build.environment) {
    const bool is_read = kToolchain.found_in(name) || in_files.contains(name) ||
                         contains(line, "$" + name) || contains(line, "${" + name);
    if (settings.contains(name) || (is_read && std::ranges::count(names, name) > 0))
      variables[name] = value;
  }
  return variables;
}

/// A build's folder in the cache, named after the commit and all that the build is given.
fs::path folder_for(const Repository& repository, const std::string& commit,
                    const BaseSettings& settings, const InvocationBuilder& invocations) {
  if (bases_folder().empty())
    throw Error("there is no place for base builds; set KERNELGATE_CACHE_DIR");
  std::vector<std::string> recipe{repository.prefix()};
  if (!settings.build.empty()) {
    const Invocation build = invocations.for_any_base(settings.build);
    StringMap from_suite = settings.env;
    from_suite.insert(invocations.target().env.begin(), invocations.target().env.end());
    recipe.insert(recipe.end(), {invocations.target().arch, shell_line(build.arguments)});
    for (const auto& [name, value] : build_variables(repository, commit, build, from_suite))
      recipe.insert(recipe.end(), {name, value});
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
                           const BaseSettings& settings, Runner& runner, const fs::path& log,
                           const Announce& announce)
    : folder_(folder_for(repository, commit, settings, runner.invocations())),
      root_((folder_ / repository.prefix() / "").parent_path()),
      in_use_(beside(folder_, ".used")) {
  FileLock building(beside(folder_, ".building"));
  if (!in_use_.lock(FileLock::Mode::Shared) || !building.lock()) throw Error("interrupted");
  if (!fs::exists(beside(folder_, ".built")) || !fs::exists(folder_)) {
    announce(fmt::format("building {} in {}", commit.substr(0, 7), folder_.string()));
    fs::remove(beside(folder_, ".built"));
    repository.remove_worktree(folder_);
    repository.add_worktree(folder_, commit);
    if (!settings.build.empty()) {
      runner.invocations().set_base(root_);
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
  runner.invocations().set_base(root_);
  write_file(beside(folder_, ".built"), commit + "\n");
  remove_old_builds(repository, folder_.parent_path());
}

}  // namespace kernelgate
