#pragma once

// Brings what a workload wrote into the folder that gets uploaded, without its secrets.

#include <string>
#include <vector>

#include "util/io/files.h"

namespace kernelgate {

/// A file for a program's unmasked output. It has no name in any folder, so it is gone when the
/// processes are, however they end.
class RawLog {
 public:
  /// `published` is where the masked copy is to go. The raw log takes its space on the same disk.
  explicit RawLog(fs::path published);

  /// A path by which this process can open the raw log.
  [[nodiscard]] fs::path path() const;
  [[nodiscard]] const fs::path& published() const { return published_; }
  /// Writes the masked copy of what the log holds now.
  void publish() const;

 private:
  fs::path published_;
  Descriptor file_;
};

/// Copies the files of a raw capture that can be cleared of secrets, and returns the names of the
/// other files. rocprofv3 stores the whole environment in rocpd and in `_config.json`.
std::vector<std::string> publish_capture(const fs::path& from, const fs::path& to);

}  // namespace kernelgate
