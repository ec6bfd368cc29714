#pragma once

// Commands behind a launcher, which may be in a container or on another host. All that is assumed
// of that place is a POSIX shell, and that the launcher runs its arguments there.

#include "runner/process/process.h"

namespace kernelgate {

inline constexpr std::string_view kNoRemoteFolder = "kernelgate: the far side has no folder";

class LauncherShell {
 public:
  /// `launcher` has the launcher's arguments. `paths` leads from folders here to those there.
  LauncherShell(Invocation launcher, StringMap paths);

  /// What a path is called there. Any other text stays as it is.
  [[nodiscard]] std::string path(const std::string& here) const;

  /// Sets variables there. Their placeholders are filled from `values`, and their `${NAME}` from
  /// the far side's environment, or else ours. Secrets are left to the launcher, since anyone can
  /// read a command line.
  void set(const StringMap& settings, const StringMap& values);

  /// Runs the arguments in the far side's copy of the launcher's folder. The result knows how to
  /// stop what it starts.
  [[nodiscard]] Invocation invocation(const std::vector<std::string>& arguments) const;

  /// How far its boot clock is ahead of ours; zero if it is the same one, or cannot be read.
  [[nodiscard]] int64_t clock_offset_ns() const;

 private:
  Invocation launcher_;
  StringMap paths_;
  std::string exports_;
};

}  // namespace kernelgate
