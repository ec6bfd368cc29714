#include "runner/launcher_shell.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cmath>

#include "runner/process/environment.h"
#include "runner/process/signals.h"
#include "util/parsing/numbers.h"
#include "util/parsing/regex.h"
#include "util/secrets.h"
#include "util/text.h"

namespace kernelgate {
namespace {

/// Ending `docker exec` ends nothing in the container, so this script finds the processes by a mark
/// in their environment. The script's arguments are the mark, `all` or `parents`, and the seconds
/// of grace. With `parents`, a process whose parent lives is spared for half of the grace.
constexpr std::string_view kStopScript = R"sh(
marked() { grep -ls "KERNELGATE_MARK=$1" /proc/[0-9]*/environ | cut -d/ -f3; }
left=$(($3 * 10)) asked=
while pids=$(marked "$1") && [ -n "$pids" ]; do
  for pid in $pids; do
    case "$asked " in *" $pid "*) continue ;; esac
    if [ "$2" = parents ] && [ $left -gt $(($3 * 5)) ]; then
      echo "$pids" | grep -qx "$(grep -s ^PPid: /proc/$pid/status | cut -f2)" && continue
    fi
    kill -TERM $pid 2>/dev/null
    asked="$asked $pid"
  done
  [ $left -gt 0 ] || { kill -KILL $pids; exit 99; }
  left=$((left - 1))
  sleep 0.1
done)sh";

std::vector<std::string> with_script(std::vector<std::string> launcher, std::string_view script,
                                     const std::vector<std::string>& arguments) {
  launcher.insert(launcher.end(), {"sh", "-c", std::string(script), "sh"});
  launcher.insert(launcher.end(), arguments.begin(), arguments.end());
  return launcher;
}

}  // namespace

LauncherShell::LauncherShell(Invocation launcher, StringMap paths)
    : launcher_(std::move(launcher)), paths_(std::move(paths)) {}

std::string LauncherShell::path(const std::string& here) const {
  // A nested folder sorts after its parents, so the most specific mapping wins.
  std::string result = here;
  for (const auto& [local, remote] : paths_) {
    const std::string folder = (fs::path(local) / "").lexically_normal();
    if (here + "/" == folder) result = remote;
    if (here.starts_with(folder)) result = fs::path(remote) / here.substr(folder.size());
  }
  return result;
}

void LauncherShell::set(const StringMap& settings, const StringMap& values) {
  static const Regex kShellName(R"(\A[A-Za-z_]\w*\z)");
  const auto reference = [](const std::string& name) {
    if (!kShellName.found_in(name)) return shell_quote(environment_value(name));
    return fmt::format("${{{}-{}}}", name,
                       is_secret(name) ? "" : shell_quote(environment_value(name)));
  };
  const auto literal = [&](const std::string& text) { return shell_quote(expand(text, values)); };
  for (const auto& [name, setting] : settings) {
    if (is_secret(name) || !kShellName.found_in(name)) continue;
    exports_ +=
        fmt::format("{0}={1}; export {0}; ", name, fill_setting(setting, literal, reference));
    // A setting that extends its own variable would apply twice if the launcher passed the local
    // value on.
    if (!contains(setting, "${" + name + "}")) continue;
    launcher_.environment.erase(name);
    if (own_environment().contains(name)) launcher_.environment[name] = environment_value(name);
  }
}

Invocation LauncherShell::invocation(const std::vector<std::string>& arguments,
                                     bool stops_its_workers) const {
  const std::string mark = fingerprint(fmt::format("{} {}", getpid(), steady_seconds()));
  // Without SPT_NOENV, Python's setproctitle overwrites the mark.
  const std::string script = fmt::format(
      R"(cd {0} || {{ echo {1} {0}; exit 125; }}; {2}export KERNELGATE_MARK={3} SPT_NOENV=1; exec "$@")",
      shell_quote(path(launcher_.directory)), kNoRemoteFolder, exports_, mark);
  Invocation result = launcher_;
  result.arguments = with_script(launcher_.arguments, script, arguments);
  result.stop_arguments =
      with_script(launcher_.arguments, kStopScript, {mark, stops_its_workers ? "parents" : "all"});
  return result;
}

int64_t LauncherShell::clock_offset_ns() const {
  constexpr double kSameClockSeconds = 1;
  const double before = static_cast<double>(clock_ns(CLOCK_BOOTTIME)) / 1e9;
  const Output output = run_for_output(invocation({"cat", "/proc/uptime"}));
  const double after = static_cast<double>(clock_ns(CLOCK_BOOTTIME)) / 1e9;
  const auto uptime =
      parse_number(Regex(R"((\d+\.\d+) \d)").last_capture(output.text).value_or(""));
  if (!uptime || (*uptime > before - kSameClockSeconds && *uptime < after + kSameClockSeconds))
    return 0;
  // A launcher takes longer to start a command than to return from it.
  return std::llround((*uptime - after) * 1e9);
}

}  // namespace kernelgate
