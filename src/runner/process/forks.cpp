#include "runner/process/forks.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <utility>
#include <vector>

#include "runner/process/signals.h"

namespace kernelgate {
namespace {

/// Must not return into, or unwind through, the parent's part of the stack.
[[noreturn]] void run_in_fork(const std::function<void(size_t)>& task, size_t index) noexcept {
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  task(index);
  _exit(0);
}

}  // namespace

void in_forks(size_t count, const std::function<void(size_t)>& task) {
  const HeldSignals held;
  std::vector<pid_t> running;
  for (size_t index = 0; index < count; ++index) {
    const pid_t pid = fork();
    if (pid == 0) run_in_fork(task, index);
    if (pid > 0) running.push_back(pid);
  }
  for (bool told = false; !running.empty();) {
    if (interrupted() && !std::exchange(told, true)) {
      for (const pid_t pid : running) kill(pid, SIGTERM);
    }
    if (std::erase_if(running, [](pid_t pid) { return waitpid(pid, nullptr, WNOHANG) != 0; }) == 0)
      wait_for_event(1);
  }
}

}  // namespace kernelgate
