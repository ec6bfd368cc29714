#pragma once

#include <sys/types.h>

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/command.h"
#include "runner/process/guardian.h"
#include "runner/process/signals.h"
#include "util/io/files.h"

namespace kernelgate {

struct Invocation {
  std::vector<std::string> arguments;
  fs::path directory;
  StringMap environment;  ///< The complete environment; nothing is inherited.
  double timeout_s = 60;
  fs::path output;  ///< Gets standard output.
  fs::path errors;  ///< Gets standard error. If empty, `output` gets both streams.
  /// A command that ends the program's remote processes. The command gets the seconds of grace as
  /// one more argument, and exits with 99 if the grace was too short.
  std::vector<std::string> stop_arguments;
  bool interruptible = true;
  /// The program ends its own workers, so they get a signal only once their parent is gone, or half
  /// of the grace.
  bool stops_its_workers = false;
};

/// Has the secrets in the arguments and the environment masked from now on.
void hide_secrets_of(const Invocation& invocation);

struct Exit {
  enum class Kind { Exited, Signalled, TimedOut, Interrupted, NotStarted };

  Kind kind = Kind::Exited;
  int code = 0;  ///< The exit status, the signal, or the errno of a failed start.
  double seconds = 0;
  std::string description;  ///< "exited with status 1"

  static Exit interruption() { return {Kind::Interrupted, 0, 0, "was interrupted"}; }
  [[nodiscard]] bool ok() const { return kind == Kind::Exited && code == 0; }
};

/// A program in a process group of its own, with no shell and no input. Destroying the Child ends
/// everything that the program started, and so does the guardian if this process is killed.
class Child {
 public:
  explicit Child(Invocation invocation);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  /// How the program ended; nothing while the program runs.
  std::optional<Exit> poll();
  /// Waits until the program ends, times out or is interrupted, or until `needed` ends.
  Exit wait(Child* needed = nullptr);
  /// Ends the program and everything that it started: first with SIGTERM, so that a profiler can
  /// write its files, then with SIGKILL. Returns whether SIGTERM was enough. An interruption cuts
  /// the grace short.
  bool stop(double grace_s);
  /// The most memory that any one of its ended processes had resident. Nothing for so little that
  /// it cannot be told from this process's own, which Linux counts in.
  [[nodiscard]] std::optional<double> peak_bytes() const;

 private:
  [[nodiscard]] bool stop_remote(double grace_s) const;
  [[nodiscard]] bool stop_descendants(double grace_s);
  /// Like `waitpid` without waiting.
  pid_t reap(pid_t pid, int* status = nullptr);

  /// `with_group` is false once the group's number may come to belong to other processes.
  void leave_will(bool with_group) const;

  HeldSignals held_;
  LastWill remote_will_;
  LastWill will_;
  Invocation invocation_;
  std::set<pid_t> unrelated_;  ///< The children that kernelgate had before this Child.
  pid_t pid_ = 0;
  double start_ = 0;
  int64_t own_peak_kib_ = 0;
  int64_t peak_kib_ = 0;
  std::optional<Exit> exit_;
  bool stopped_ = false;
};

Exit run_process(const Invocation& invocation);

struct Output {
  Exit exit;
  std::string text;
  std::string errors;
};

/// Runs a program and returns its output in memory.
Output run_for_output(Invocation invocation);

/// The arguments, and the words of any script among them.
std::vector<std::string> command_words(const Invocation& command);

/// Finds a program as a shell in `directory` with this environment's PATH would.
std::optional<fs::path> find_program(const std::string& name, const fs::path& directory,
                                     const StringMap& environment);

}  // namespace kernelgate
