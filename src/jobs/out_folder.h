#pragma once

#include <optional>

#include "runner/process/lock.h"

namespace kernelgate {

/// The folder for a job's results, which no other job can have while this object exists.
class OutFolder {
 public:
  /// Creates the folder, and keeps it out of git. Throws Error if the folder cannot be written or
  /// is in use.
  explicit OutFolder(const fs::path& out);

  [[nodiscard]] const fs::path& path() const { return path_; }

 private:
  fs::path path_;
  FileLock lock_;
};

}  // namespace kernelgate
