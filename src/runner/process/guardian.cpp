#include "runner/process/guardian.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <ranges>

#include "runner/process/process.h"
#include "util/text.h"

namespace kernelgate {
namespace {

/// The socket to the guardian. A message is a will's id, and then its fields if it has a command.
/// Each field follows a NUL, and its first character says what it is.
Descriptor& guardian_socket() {
  static Descriptor socket;
  return socket;
}

void tell_guardian(const std::string& message) {
  if (guardian_socket())
    send(guardian_socket().get(), message.data(), message.size(), MSG_NOSIGNAL);
}

Invocation will_in(std::string_view message) {
  Invocation command{.output = "/dev/null", .interruptible = false};
  for (const std::string_view field : split(message, '\0')) {
    const std::string text(field.substr(1));
    if (field[0] == 'a') command.arguments.push_back(text);
    if (field[0] == 'd') command.directory = text;
    if (field[0] == 'e')
      command.environment[text.substr(0, text.find('='))] = text.substr(text.find('=') + 1);
  }
  return command;
}

/// Must not return into, or unwind through, the parent's part of the stack.
[[noreturn]] void guard(int socket) noexcept {
  // Neither a signal for the job's group nor one for the program's name is meant for the guardian.
  setsid();
  prctl(PR_SET_NAME, "gate-guardian");
  // The job's locks and pipes must close when the job ends.
  dup2(socket, STDIN_FILENO);
  closefrom(STDOUT_FILENO);
  dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);

  std::map<std::string, Invocation> wills;
  std::string buffer(size_t{1} << 20U, '\0');
  for (ssize_t size = 0; (size = recv(STDIN_FILENO, buffer.data(), buffer.size(), 0)) > 0;) {
    const std::string_view message(buffer.data(), static_cast<size_t>(size));
    const std::string id(message.substr(0, message.find('\0')));
    wills.erase(id);
    if (id != message) wills[id] = will_in(message.substr(id.size() + 1));
  }
  for (const auto& [id, command] : std::views::reverse(wills)) run_process(command);
  _exit(0);
}

}  // namespace

void start_guardian() {
  std::array<int, 2> ends{};
  if (guardian_socket() || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return;
  const Descriptor theirs(ends[1]);
  // The guardian is orphaned, so that it does not count as a workload's leftover.
  prctl(PR_SET_CHILD_SUBREAPER, 0);
  const pid_t parent = fork();
  if (parent == 0) {
    if (fork() == 0) guard(theirs.get());
    _exit(0);
  }
  if (parent > 0) waitpid(parent, nullptr, 0);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  guardian_socket() = Descriptor(ends[0]);
}

LastWill::LastWill() {
  static uint64_t count = 0;
  id_ = fmt::format("{:020}-{}-{:09}", clock_ns(CLOCK_MONOTONIC), getpid(), ++count);
}

LastWill::~LastWill() {
  revoke();
}

void LastWill::set(const Invocation& command) const {
  std::vector<std::string> fields{id_, "d" + command.directory.string()};
  for (const std::string& argument : command.arguments) fields.push_back("a" + argument);
  for (const auto& [name, value] : command.environment)
    fields.push_back(fmt::format("e{}={}", name, value));
  tell_guardian(join(fields, std::string(1, '\0')));
}

void LastWill::revoke() const {
  tell_guardian(id_);
}

}  // namespace kernelgate
