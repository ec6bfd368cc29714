#pragma once

#include <sys/types.h>

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/command.h"
#include "runner/process/signals.h"
#include "util/io/files.h"

namespace kernelgate {

struct Invocation {
  std::vector<std::string> arguments;
  fs::path directory;
  StringMap environment;  ///< All of it.
  double timeout_s = 60;
  fs::path output;  ///< Gets standard output.
  fs::path errors;  ///< Gets standard error; `output` does if this is empty.
  /// Ends what the program started out of our reach. It gets the seconds of grace as one more
  /// argument, and exits with 99 if they were not enough.
  std::vector<std::string> stop_arguments;
  bool interruptible = true;
};

struct Exit {
  enum class Kind { Exited, Signalled, TimedOut, Interrupted, NotStarted };

  Kind kind = Kind::Exited;
  int code = 0;  ///< The exit status, the signal, or why it did not start.
  double seconds = 0;
  std::string description;  ///< "exited with status 1"

  static Exit interruption() { return {Kind::Interrupted, 0, 0, "was interrupted"}; }
  [[nodiscard]] bool ok() const { return kind == Kind::Exited && code == 0; }
};

/// A program in a process group of its own, with no shell and no input. Once this is destroyed,
/// nothing that the program started is left running.
class Child {
 public:
  explicit Child(Invocation invocation);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  /// Nothing while it runs.
  std::optional<Exit> poll();
  /// Until it ends, times out or is interrupted, or `needed` ends.
  Exit wait(Child* needed = nullptr);
  /// Ends it and all that it started: politely first, so that a profiler can write its files.
  /// Returns whether that was enough. An interruption cuts the grace short.
  bool stop(double grace_s);

 private:
  [[nodiscard]] bool stop_remote(double grace_s) const;
  [[nodiscard]] bool stop_descendants(double grace_s) const;

  HeldSignals held_;
  Invocation invocation_;
  std::set<pid_t> unrelated_;  ///< This program's earlier children.
  pid_t pid_ = 0;
  double start_ = 0;
  std::optional<Exit> exit_;
  bool stopped_ = false;
};

Exit run_process(const Invocation& invocation);

struct Output {
  Exit exit;
  std::string text;
  std::string errors;
};

/// For a helper whose output is wanted in memory.
Output run_for_output(Invocation invocation);

/// As a shell in `directory` with this PATH would find it.
std::optional<fs::path> find_program(const std::string& name, const fs::path& directory,
                                     const StringMap& environment);

}  // namespace kernelgate
