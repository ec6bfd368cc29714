#pragma once

#include "util/io/files.h"

namespace kernelgate {

/// An advisory lock on a file, which the system releases when its holder dies.
class FileLock {
 public:
  enum class Mode { Exclusive, Shared };

  /// Creates the file if needed, readable and so lockable by every user. Throws Error on failure.
  explicit FileLock(const fs::path& path);

  bool try_lock(Mode mode = Mode::Exclusive);
  /// Waits for the lock. Returns false if the program is interrupted first.
  bool lock(Mode mode = Mode::Exclusive);

 private:
  Descriptor file_;
};

/// The path of a lock that all jobs on this host share.
fs::path host_lock_path(const std::string& name);

}  // namespace kernelgate
