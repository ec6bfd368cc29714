#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/command.h"
#include "util/files.h"

namespace kernelgate {

struct Invocation {
  std::vector<std::string> arguments;
  fs::path directory;
  StringMap environment;  ///< All of it.
  double timeout_s = 60;
  fs::path output;  ///< Gets standard output.
  fs::path errors;  ///< Gets standard error; `output` does if this is empty.
};

struct Exit {
  enum class Kind { Exited, Signalled, TimedOut, Interrupted, NotStarted };

  Kind kind = Kind::Exited;
  int code = 0;  ///< The exit status, the signal, or why it did not start.
  double seconds = 0;
  std::string description;  ///< "exited with status 1"

  [[nodiscard]] bool ok() const { return kind == Kind::Exited && code == 0; }
};

/// Runs a program in a process group of its own, with no shell and no input. When this returns,
/// nothing that the program started is left running.
Exit run_process(const Invocation& invocation);

struct Output {
  Exit exit;
  std::string text;
  std::string errors;
};

/// The same, for a helper whose output is wanted in memory.
Output run_for_output(Invocation invocation);

/// As a shell in `directory` with this PATH would find it.
std::optional<fs::path> find_program(const std::string& name, const fs::path& directory,
                                     const StringMap& environment);

}  // namespace kernelgate
