#include "runner/process/process.h"

#include <fcntl.h>
#include <malloc.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <fstream>
#include <set>
#include <sstream>
#include <utility>

#include "runner/process/environment.h"
#include "runner/process/signals.h"
#include "util/error.h"
#include "util/parsing/numbers.h"
#include "util/parsing/regex.h"
#include "util/secrets.h"
#include "util/text.h"

namespace kernelgate {
namespace {

/// The time from SIGTERM to SIGKILL.
constexpr double kGraceSeconds = 5;
constexpr double kPollSeconds = 0.02;

/// Ends a process group, and the processes that left it but have its mark in their environment.
constexpr const char* kKillScript = R"sh(
for signal in TERM KILL KILL; do
  kill -s $signal -- $2 $(grep -ls "KERNELGATE_CHILD=$1" /proc/[0-9]*/environ | cut -d/ -f3)
  [ $signal = KILL ] || sleep 0.5
done)sh";

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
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

/// This process's children. As a subreaper it also adopts orphaned descendants, even if they left
/// their process group.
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

/// A child's peak memory starts from its parent's, which reading a large trace has raised.
void reset_own_peak() {
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << "5";
}

int64_t own_peak_kib() {
  static const Regex kPeak(R"(^VmHWM:\s*(\d+))");
  constexpr int64_t kSlackKib = 1024;  // Linux adds up its threads' counts only now and then.
  std::ostringstream status;
  status << std::ifstream("/proc/self/status").rdbuf();
  return kSlackKib + static_cast<int64_t>(
                         parse_unsigned(kPeak.last_capture(status.str()).value_or("")).value_or(0));
}

}  // namespace

void hide_secrets_of(const Invocation& invocation) {
  for (const auto& [name, value] : invocation.environment) hide_variable(name, value);
  hide_arguments(invocation.arguments);
}

std::vector<std::string> command_words(const Invocation& command) {
  static const Regex kSeparator(R"re([\s;&|()"'=])re");
  std::vector<std::string> found = command.arguments;
  const std::string separated = kSeparator.replace_all(join(command.arguments, " "), " ");
  for (const auto word : split(separated, ' ')) {
    if (!word.empty()) found.emplace_back(word);
  }
  return found;
}

std::optional<fs::path> find_program(const std::string& name, const fs::path& directory,
                                     const StringMap& environment) {
  if (contains(name, "/"))
    return fs::exists(directory / name) ? std::optional(directory / name) : std::nullopt;
  const std::string search = value_in(environment, "PATH", "/usr/local/bin:/usr/bin:/bin");
  for (const auto folder : split(search, ':')) {
    const fs::path candidate = directory / folder / name;
    if (access(candidate.c_str(), X_OK) == 0 && !fs::is_directory(candidate)) return candidate;
  }
  return std::nullopt;
}

Child::Child(Invocation invocation) : invocation_(std::move(invocation)) {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  unrelated_ = own_children();
  hide_secrets_of(invocation_);
  invocation_.environment["KERNELGATE_CHILD"] = will_.id();
  const std::string& name = invocation_.arguments.front();
  const auto program = find_program(name, invocation_.directory, invocation_.environment);
  reset_own_peak();
  start_ = steady_seconds();
  if (const int error = spawn(pid_, program.value_or(""), invocation_); error != 0) {
    std::string cause = contains(name, "/") ? "no such file" : "not found in PATH";
    if (contains(name, " ")) cause += "; in a list, commas separate the arguments";
    if (program) cause = std::generic_category().message(error);
    if (!fs::exists(invocation_.directory))
      cause = "there is no folder " + invocation_.directory.string();
    exit_ = {Exit::Kind::NotStarted, error, 0, fmt::format("could not start: {}: {}", name, cause)};
    stopped_ = true;
    return;
  }
  own_peak_kib_ = own_peak_kib();
  leave_will(true);
  if (invocation_.stop_arguments.empty()) return;
  Invocation stopper{invocation_.stop_arguments, invocation_.directory, invocation_.environment};
  stopper.arguments.emplace_back("1");
  remote_will_.set(stopper);
}

void Child::leave_will(bool with_group) const {
  will_.set({{"sh", "-c", kKillScript, "sh", will_.id(), with_group ? std::to_string(-pid_) : ""},
             "/",
             {{"PATH", environment_value("PATH", "/usr/bin:/bin")}}});
}

Child::~Child() {
  try {
    stop(kGraceSeconds);
  } catch (const std::exception&) {
    kill(-pid_, SIGKILL);
  }
}

pid_t Child::reap(pid_t pid, int* status) {
  rusage usage{};
  const pid_t reaped = wait4(pid, status, WNOHANG, &usage);
  peak_kib_ = std::max<int64_t>(peak_kib_, usage.ru_maxrss);  // NOLINT(*-union-access)
  return reaped;
}

std::optional<double> Child::peak_bytes() const {
  return peak_kib_ > own_peak_kib_ ? std::optional(1024 * static_cast<double>(peak_kib_))
                                   : std::nullopt;
}

std::optional<Exit> Child::poll() {
  int status = 0;
  if (exit_ || reap(pid_, &status) != pid_) return exit_;
  leave_will(false);
  const double seconds = steady_seconds() - start_;
  if (WIFEXITED(status))
    return exit_ = {Exit::Kind::Exited, WEXITSTATUS(status), seconds,
                    fmt::format("exited with status {}", WEXITSTATUS(status))};
  return exit_ = {Exit::Kind::Signalled, WTERMSIG(status), seconds,
                  fmt::format("was ended by signal {} ({})", WTERMSIG(status),
                              strsignal(WTERMSIG(status)))};
}

Exit Child::wait(Child* needed) {
  while (true) {
    if (interrupted() && invocation_.interruptible) return Exit::interruption();
    if (const auto exit = poll()) return *exit;
    const double seconds = steady_seconds() - start_;
    if (needed != nullptr && needed->poll())
      return {Exit::Kind::Signalled, 0, seconds, "lost its server"};
    if (seconds >= invocation_.timeout_s)
      return {Exit::Kind::TimedOut, 0, seconds,
              "timed out after " + format_duration(invocation_.timeout_s)};
    wait_for_event(invocation_.timeout_s - seconds);
  }
}

bool Child::stop(double grace_s) {
  if (std::exchange(stopped_, true)) return true;
  const bool reaches_remote = !invocation_.stop_arguments.empty() && !(exit_ && exit_->ok());
  const bool remote_was_graceful = !reaches_remote || stop_remote(grace_s);
  return stop_descendants(grace_s) && remote_was_graceful;
}

bool Child::stop_remote(double grace_s) const {
  constexpr int kHadToKill = 99;
  constexpr double kLaunchSeconds = 30;
  for (bool hurried = false; !hurried;) {
    hurried = interrupted();
    const double seconds = hurried ? std::floor(seconds_to_finish() / 2) : std::ceil(grace_s);
    Invocation stopper{.arguments = invocation_.stop_arguments,
                       .directory = invocation_.directory,
                       .environment = invocation_.environment,
                       .timeout_s = seconds + (hurried ? 1.5 : kLaunchSeconds),
                       .output = "/dev/null",
                       .interruptible = !hurried};
    stopper.arguments.push_back(fmt::format("{:.0f}", seconds));
    Child child(stopper);
    const Exit exit = child.wait();
    child.stop(0);
    if (exit.kind != Exit::Kind::Interrupted) return exit.code != kHadToKill;
  }
  return false;
}

bool Child::stop_descendants(double grace_s) {
  double deadline = steady_seconds() + grace_s;
  const double group_time = invocation_.stops_its_workers ? deadline - grace_s / 2 : 0;
  bool asked_group = false;
  std::set<pid_t> asked;
  bool overdue = false;
  // A process that is stuck in the driver outlives even SIGKILL, so the wait has a limit.
  while (steady_seconds() < deadline + 1) {
    if (!asked_group && (steady_seconds() >= group_time || interrupted())) {
      asked_group = true;
      kill(-pid_, SIGTERM);
      kill(-pid_, SIGCONT);
    }
    auto left = own_children();
    std::erase_if(left, [&](pid_t pid) {
      return unrelated_.contains(pid) || unrelated_.contains(getpgid(pid));
    });
    if (left.empty()) break;
    if (std::erase_if(left, [&](pid_t pid) { return reap(pid) != 0; }) > 0) continue;
    deadline = std::min(deadline, steady_seconds() + seconds_to_finish());
    overdue = steady_seconds() >= deadline;
    if (overdue) kill(-pid_, SIGKILL);
    for (const pid_t pid : left) {
      const bool was_asked = (asked_group && getpgid(pid) == pid_) || !asked.insert(pid).second;
      if (overdue || !was_asked) kill(pid, overdue ? SIGKILL : SIGTERM);
    }
    wait_for_event(kPollSeconds);
  }
  return !overdue;
}

Exit run_process(const Invocation& invocation) {
  return Child(invocation).wait();
}

Output run_for_output(Invocation invocation) {
  const TempDir folder;
  invocation.output = folder.path() / "output";
  invocation.errors = folder.path() / "errors";
  return {run_process(invocation), read_file(invocation.output), read_file(invocation.errors)};
}

}  // namespace kernelgate
