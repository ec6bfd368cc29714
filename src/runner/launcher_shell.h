#pragma once

// Commands behind a launcher, which may run them in a container or on another host. That place is
// called remote. It needs only a POSIX shell.

#include "runner/process/process.h"

namespace kernelgate {

inline constexpr std::string_view kNoRemoteFolder =
    "kernelgate: behind the launcher there is no folder";

class LauncherShell {
 public:
  /// `launcher` has the launcher's arguments. `paths` maps local folders to remote folders.
  LauncherShell(Invocation launcher, StringMap paths);

  /// The remote name of a local path. Any other text is returned unchanged.
  [[nodiscard]] std::string path(const std::string& here) const;

  /// Sets remote variables. Placeholders are filled from `values`, and `${NAME}` from the remote
  /// environment, or else from the local environment. Secrets are left to the launcher, because
  /// anyone can read a command line.
  void set(const StringMap& settings, const StringMap& values);

  /// An invocation that runs the arguments in the remote copy of the launcher's folder, and that
  /// can stop the remote processes.
  [[nodiscard]] Invocation invocation(const std::vector<std::string>& arguments,
                                      bool stops_its_workers = false) const;

  /// How far the remote boot clock is ahead of the local boot clock. Zero if the clocks are the
  /// same, or the remote clock cannot be read.
  [[nodiscard]] int64_t clock_offset_ns() const;

 private:
  Invocation launcher_;
  StringMap paths_;
  std::string exports_;
};

}  // namespace kernelgate
