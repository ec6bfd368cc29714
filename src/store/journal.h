#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>

#include "model/sample.h"
#include "util/io/files.h"

namespace kernelgate {

/// The samples of a job in progress, a JSON line each, written as they come. With the same seed
/// the gate asks for the same executions again, so replaying the samples continues the job.
class Journal {
 public:
  /// Starts an empty journal. `job` is a fingerprint of what is asked for, and `build` of the
  /// programs that run.
  static Journal start(const fs::path& path, const std::string& job, const std::string& build,
                       uint32_t seed);
  /// Returns nothing if there is no journal with a sample. Throws Error if the journal is another
  /// job's.
  static std::optional<Journal> resume(const fs::path& path, const std::string& job);

  [[nodiscard]] uint32_t seed() const { return seed_; }
  [[nodiscard]] const std::string& build() const { return build_; }

  /// Returns the journal's next sample for the request, or else executes it and appends the sample.
  Sample replay_or(const Execute& execute, const Request& request);

 private:
  Journal(fs::path path, std::string build, uint32_t seed)
      : path_(std::move(path)), build_(std::move(build)), seed_(seed) {}

  fs::path path_;
  std::string build_;
  uint32_t seed_;
  std::map<std::string, std::deque<Sample>> recorded_;
};

}  // namespace kernelgate
