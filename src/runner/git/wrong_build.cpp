#include "runner/git/wrong_build.h"

#include "runner/process/environment.h"
#include "util/parsing/regex.h"
#include "util/text.h"

namespace kernelgate {
namespace {

std::string folder_prefix(const fs::path& folder) {
  return (folder / "").lexically_normal();
}

fs::path program_of(const Invocation& invocation) {
  return find_program(invocation.arguments.front(), invocation.directory, invocation.environment)
      .value_or("")
      .lexically_normal();
}

}  // namespace

Command portable_command(const std::vector<std::string>& arguments) {
  Command command = literal_command(arguments);
  const std::string here = folder_prefix(fs::current_path());
  if (here == "/") return command;
  const std::string program = program_of({arguments, fs::current_path(), own_environment()});
  if (!contains(arguments.front(), "/") && program.starts_with(here))
    command.words.front() = program;
  for (std::string& word : command.words) word = replace_all(word, here, "{root}/");
  return command;
}

std::optional<std::string> shared_code_warning(const InvocationBuilder& invocations,
                                               const Workload& workload) {
  const Invocation base = invocations.local(workload.command, Side::Base, &workload);
  const Invocation now = invocations.local(workload.command, Side::New, &workload);
  const fs::path program = program_of(base);
  const bool is_shared =
      base.directory == now.directory ||
      (program == program_of(now) && program.string().starts_with(folder_prefix(now.directory)));
  if (!is_shared || base.arguments != now.arguments || base.environment != now.environment)
    return std::nullopt;
  return fmt::format(
      "⚠️ Both sides of `{}` ran a program of this checkout, so they may have run the same code. "
      "Name the program by a relative path or with {{root}}, and give the base a folder of its "
      "own.",
      workload.id);
}

std::optional<std::string> stale_build_warning(const InvocationBuilder& invocations,
                                               const Workload& workload,
                                               const Repository& repository,
                                               const std::vector<fs::path>& edited) {
  static const Regex kCompiled(R"(\.(c|cc|cpp|cxx|cu|hip|h|hpp|cuh|rs|go|f90)\z)");
  const Invocation now = invocations.local(workload.command, Side::New, &workload);
  const fs::path program = program_of(now).lexically_relative(now.directory);
  if (program.empty() || *program.begin() == "..") return std::nullopt;
  std::error_code absent;
  const auto newer = std::ranges::find_if(edited, [&](const fs::path& file) {
    return kCompiled.found_in(file.string()) &&
           fs::last_write_time(file, absent) > fs::last_write_time(program, absent);
  });
  if (newer == edited.end() || repository.tracks(program)) return std::nullopt;
  return fmt::format(
      "⚠️ `{}` is older than `{}`, which this change edits. Was the program built again?",
      program.string(), newer->string());
}

}  // namespace kernelgate
