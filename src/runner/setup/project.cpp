#include "runner/setup/project.h"

#include <fmt/format.h>

#include "runner/base/cmake_folders.h"
#include "runner/base/python.h"
#include "runner/git/repository.h"
#include "runner/process/environment.h"
#include "util/parsing/regex.h"
#include "util/text.h"

namespace kernelgate {
namespace {

fs::path program_here(const std::vector<std::string>& command) {
  return find_program(command.front(), fs::current_path(), own_environment())
      .value_or("")
      .lexically_normal();
}

std::string text_or_nothing(const fs::path& file) {
  return fs::is_regular_file(file) ? read_file(file) : "";
}

bool runs_python(const std::vector<std::string>& command) {
  const auto is_of_python = [](const std::string& word) {
    return is_python(word) || word.ends_with(".py");
  };
  return std::ranges::any_of(command_words({command}), is_of_python) ||
         contains(shebang_of(program_here(command)), "python");
}

/// The CMake build of this folder that the command uses, or else the one that was configured last.
std::optional<fs::path> configured_folder(const std::vector<std::string>& command) {
  const fs::path here = fs::current_path();
  for (const fs::path& folder : outside_builds({here}, {command, here, own_environment()})) {
    if (fs::equivalent(cmake_source(folder).value(), here)) return folder;
  }
  return cmake_folder(here, program_here(command));
}

/// Whether a shared library of the project's own has been built in this folder.
bool has_built_library() {
  static const Regex kLibrary(R"(\.so(\.\d+)*\z)");
  const fs::path here = fs::current_path();
  const auto repository = Repository::at(here);
  bool found = false;
  walk_folder(here, [&](const fs::directory_entry& entry) {
    const fs::path relative = entry.path().lexically_relative(here);
    if (!found && kLibrary.found_in(relative.string()))
      found = !repository || !repository->tracks(relative);
    return !found && !is_vendored(relative / "");
  });
  return found;
}

/// Whether the value is what CMake gives the flags of a build type with GCC, Clang or nvcc.
bool are_usual_flags(const std::string& build_type, const std::string& value) {
  static const StringMap kUsual{{"DEBUG", "-g( -O)?"},
                                {"RELEASE", "-O3 -DNDEBUG"},
                                {"RELWITHDEBINFO", "-O2 -g -DNDEBUG"},
                                {"MINSIZEREL", "-O[s1] -DNDEBUG"}};
  return Regex(R"(\A)" + value_in(kUsual, build_type) + R"(\z)").found_in(value);
}

bool is_cmake_true(const std::string& value) {
  return Regex(R"((?i)\A(1|on|yes|true|y)\z)").found_in(value);
}

/// Whether whoever configured the build chose this cache entry. A default must not be passed to the
/// base, since a new default may be the very change.
bool was_chosen(const std::string& name, const std::string& type, const std::string& value,
                const std::string& lists) {
  static const Regex kToolchain(
      R"(\A(CMAKE_(BUILD_TYPE|TOOLCHAIN_FILE|PREFIX_PATH|\w+_ARCHITECTURES|(C|CXX|HIP|CUDA)_(COMPILER|FLAGS))|CMAKE_\w+_LINKER_FLAGS\w*|(AMD)?GPU_TARGETS)\z)");
  static const Regex kFlagsOfBuildType(R"(\ACMAKE_[A-Za-z]+_FLAGS_([A-Z]+)\z)");
  static const Regex kUsualCompiler(R"(/(cc|c\+\+)\z)");
  if (type == "UNINITIALIZED") return true;
  if (type == "INTERNAL" || type == "STATIC") return false;
  const std::string quoted = regex_quote(name);
  const auto option =
      Regex(R"((?i:option)\s*\(\s*)" + quoted + R"(\s+"[^"]*"\s*(\w*)\s*\))").captures(lists);
  if (!option.empty()) return is_cmake_true(option[0]) != is_cmake_true(value);
  const auto setting =
      Regex(R"((?i:set)\s*\(\s*)" + quoted + R"re(\s+"?([^"$)]*?)"?\s+CACHE\b)re").captures(lists);
  if (!setting.empty()) return setting[0] != value;
  if (const auto build_type = kFlagsOfBuildType.last_capture(name))
    return !are_usual_flags(*build_type, value) && !contains(lists, name + "_INIT");
  return kToolchain.found_in(name) && !value.empty() && !kUsualCompiler.found_in(value);
}

std::string cmake_script(const std::optional<fs::path>& configured) {
  static const Regex kEntry(R"(\A([\w.+-]+):([A-Z]+)=(.*))");
  const fs::path here = fs::current_path();
  const std::string folder =
      configured && is_within(*configured, here) ? configured->lexically_relative(here) : "build";
  std::vector<std::string> configure{"cmake", "-B", folder};
  if (!configured) configure.emplace_back("-DCMAKE_BUILD_TYPE=Release");
  std::string lists;
  walk_folder(here, [&](const fs::directory_entry& entry) {
    if (entry.path().filename() == "CMakeLists.txt" || entry.path().extension() == ".cmake")
      lists += text_or_nothing(entry);
    return configured && !is_present(entry.path() / "CMakeCache.txt");
  });
  const std::string cache = configured ? read_file(*configured / "CMakeCache.txt") : "";
  for (const auto line : split(cache, '\n')) {
    const auto entry = kEntry.captures(line);
    if (entry.empty()) continue;
    if (entry[0] == "CMAKE_GENERATOR" && entry[2] != "Unix Makefiles")
      configure.push_back("-G" + entry[2]);
    if (was_chosen(entry[0], entry[1], entry[2], lists))
      configure.push_back(fmt::format("-D{}={}", entry[0], entry[2]));
  }
  return fmt::format("{} && cmake --build {} --parallel \"$(nproc)\"", shell_line(configure),
                     shell_quote(folder));
}

/// Builds a Python project's extensions without installing into the environment, which the change
/// uses too. Nothing if the project has no extensions.
std::optional<ProjectBuild> extension_build(const std::vector<std::string>& command) {
  // A path from the current folder would not lead to the interpreter from the base's.
  const fs::path named = is_python(command.front()) ? command.front() : "python3";
  const std::string python =
      shell_quote((named.has_parent_path() ? fs::absolute(named) : named).string());
  const std::string project = text_or_nothing("pyproject.toml");
  if (Regex(R"(^\s*build-backend\s*=\s*["'](scikit_build_core|mesonpy|maturin))").found_in(project))
    return ProjectBuild{
        .script = python + " -m pip install --no-deps --no-build-isolation --target .base-site .",
        .env = {{"PYTHONPATH", "{root}/.base-site:${PYTHONPATH}"}},
        .is_needed = true};
  if (!Regex("ext[_-]modules").found_in(text_or_nothing("setup.py") + project)) return std::nullopt;
  return ProjectBuild{
      .script =
          python +
          (is_present("setup.py") ? " setup.py" : " -c 'import setuptools; setuptools.setup()'") +
          " build_ext --inplace",
      .is_needed = true};
}

ProjectBuild build_without_install(const std::vector<std::string>& command, bool is_package) {
  if (is_present("scripts/build.sh")) return {"scripts/build.sh"};
  if (auto build = is_package ? extension_build(command) : std::nullopt) return *build;
  if (is_present("CMakeLists.txt")) {
    const auto configured = configured_folder(command);
    if (configured || !is_package)
      return {.script = cmake_script(configured), .is_needed = configured.has_value()};
  }
  if (is_present("Makefile")) {
    const bool is_needed = has_built_library();
    if (is_needed || !is_package) return {.script = "make", .is_needed = is_needed};
  }
  return {runs_python(command) ? std::string(kNothingToBuild) : ""};
}

}  // namespace

ProjectBuild guess_build(const std::vector<std::string>& command) {
  const bool is_package =
      runs_python(command) &&
      (is_present("setup.py") ||
       Regex(R"(^\[(project|build-system)\])").found_in(text_or_nothing("pyproject.toml")));
  ProjectBuild build = build_without_install(command, is_package);
  if (is_package && build.script != "scripts/build.sh" && !build.script.starts_with("cmake"))
    build.install =
        "python3 -m venv --system-site-packages .venv && .venv/bin/pip install -e . && "
        "echo \"$PWD/.venv/bin\" >>\"$GITHUB_PATH\"";
  return build;
}

Command portable_command(const std::vector<std::string>& arguments) {
  Command command = literal_command(arguments);
  const std::string here = (fs::current_path() / "").lexically_normal();
  if (here == "/") return command;
  const fs::path program = program_here(arguments);
  if (!contains(arguments.front(), "/") && is_within(program, here) &&
      !is_python_environment(program.parent_path().parent_path()))
    command.words.front() = program;
  for (std::string& word : command.words) word = replace_all(word, here, "{root}/");
  return command;
}

}  // namespace kernelgate
