#include "runner/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <set>

#include "runner/signals.h"
#include "util/error.h"
#include "util/numbers.h"
#include "util/text.h"

namespace kernelgate {
namespace {

/// From SIGTERM to SIGKILL. GitHub gives a cancelled step 7.5 seconds.
constexpr double kGraceSeconds = 5;
constexpr double kPollSeconds = 0.02;

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

Descriptor open_log(const fs::path& path) {
  Descriptor log(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666));
  if (!log) throw Error("{}: cannot write: {}", path.string(), system_error_text());
  return log;
}

/// Returns zero or an error number.
int spawn(pid_t& child, const fs::path& program, const Invocation& invocation) {
  const Descriptor output = open_log(invocation.output);
  const Descriptor errors = invocation.errors.empty() ? Descriptor() : open_log(invocation.errors);
  std::vector<std::string> arguments = invocation.arguments;
  std::vector<std::string> environment{"PWD=" + invocation.directory.string()};
  for (const auto& [name, value] : invocation.environment) {
    if (name != "PWD") environment.push_back(fmt::format("{}={}", name, value));
  }

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output.get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, (errors ? errors : output).get(), STDERR_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addchdir_np(&actions, invocation.directory.c_str());

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);

  const int error = posix_spawn(&child, program.c_str(), &actions, &attributes,
                                pointers_to(arguments).data(), pointers_to(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

bool is_own_child(pid_t pid) {
  siginfo_t info{};
  return waitid(pid < 0 ? P_ALL : P_PID, static_cast<id_t>(std::max(pid, 0)), &info,
                WEXITED | WNOHANG | WNOWAIT) == 0;
}

/// Orphans among the descendants become this process's children, even if they left their group.
std::set<pid_t> own_children() {
  std::set<pid_t> children;
  std::error_code ignored;
  if (!is_own_child(-1)) return children;
  for (const auto& entry : fs::directory_iterator("/proc", ignored)) {
    const auto pid =
        static_cast<pid_t>(parse_unsigned(entry.path().filename().string()).value_or(0));
    if (pid > 0 && is_own_child(pid)) children.insert(pid);
  }
  return children;
}

/// Ends the group and any strays: politely first, so that a profiler can write its files.
void end_descendants(pid_t group, const std::set<pid_t>& unrelated) {
  const double deadline = steady_seconds() + kGraceSeconds;
  kill(-group, SIGTERM);
  kill(-group, SIGCONT);
  std::set<pid_t> asked;
  // One that is stuck in the driver outlives even SIGKILL, and is not waited for.
  while (steady_seconds() < deadline + 1) {
    auto left = own_children();
    std::erase_if(left, [&](pid_t pid) { return unrelated.contains(pid); });
    if (left.empty()) return;
    const bool overdue = steady_seconds() >= deadline;
    if (overdue) kill(-group, SIGKILL);
    const size_t reaped =
        std::erase_if(left, [](pid_t pid) { return waitpid(pid, nullptr, WNOHANG) != 0; });
    for (const pid_t pid : left) {
      if (overdue || (getpgid(pid) != group && asked.insert(pid).second))
        kill(pid, overdue ? SIGKILL : SIGTERM);
    }
    if (reaped == 0) wait_for_event(kPollSeconds);
  }
}

Exit wait_for(pid_t child, double start, double timeout_s) {
  while (true) {
    if (interrupted()) return {Exit::Kind::Interrupted, 0, 0, "was interrupted"};
    int status = 0;
    const bool ended = waitpid(child, &status, WNOHANG) == child;
    const double seconds = steady_seconds() - start;
    if (ended && WIFEXITED(status)) {
      return {Exit::Kind::Exited, WEXITSTATUS(status), seconds,
              fmt::format("exited with status {}", WEXITSTATUS(status))};
    }
    if (ended) {
      return {Exit::Kind::Signalled, WTERMSIG(status), seconds,
              fmt::format("was ended by signal {} ({})", WTERMSIG(status),
                          strsignal(WTERMSIG(status)))};
    }
    if (seconds >= timeout_s)
      return {Exit::Kind::TimedOut, 0, seconds, "timed out after " + format_duration(timeout_s)};
    wait_for_event(timeout_s - seconds);
  }
}

}  // namespace

std::optional<fs::path> find_program(const std::string& name, const fs::path& directory,
                                     const StringMap& environment) {
  if (contains(name, "/"))
    return fs::exists(directory / name) ? std::optional(directory / name) : std::nullopt;
  const std::string search =
      environment.contains("PATH") ? environment.at("PATH") : "/usr/local/bin:/usr/bin:/bin";
  for (const auto folder : split(search, ':')) {
    const fs::path candidate = directory / folder / name;
    if (access(candidate.c_str(), X_OK) == 0 && !fs::is_directory(candidate)) return candidate;
  }
  return std::nullopt;
}

Exit run_process(const Invocation& invocation) {
  const HeldSignals held;
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const auto unrelated = own_children();  // Left by a shell that this program replaced.
  const std::string& name = invocation.arguments.front();
  const auto program = find_program(name, invocation.directory, invocation.environment);
  pid_t child = 0;
  const double start = steady_seconds();
  if (const int error = spawn(child, program.value_or(""), invocation); error != 0) {
    const std::string cause = program               ? std::generic_category().message(error)
                              : contains(name, "/") ? "no such file"
                                                    : "not found in PATH";
    return {Exit::Kind::NotStarted, error, 0, fmt::format("could not start: {}: {}", name, cause)};
  }
  Exit exit = wait_for(child, start, invocation.timeout_s);
  end_descendants(child, unrelated);
  return exit;
}

Output run_for_output(Invocation invocation) {
  const TempDir folder;
  invocation.output = folder.path() / "output";
  invocation.errors = folder.path() / "errors";
  return {run_process(invocation), read_file(invocation.output), read_file(invocation.errors)};
}

}  // namespace kernelgate
