#pragma once

// What tells one failure from another.

#include <string>
#include <string_view>

#include "model/sample.h"

namespace kernelgate {

/// The message, the log's last error and the log's last line, without what varies between two
/// executions that fail for one reason: addresses, process ids, paths, times and the like.
std::string failure_cause(std::string_view message, std::string_view log);

/// The log's last line that looks like an error, or else its last line.
std::string last_error(std::string_view log);

/// The cause that a sample records. Release 0.1 recorded none, so its samples go by their logs.
std::string cause_of(const Sample& failure);

/// How often one kind of execution worked and failed on one side.
struct Tally {
  int worked = 0;
  int failed = 0;
  Sample last;  ///< The last failure, or the last success if none failed. It has no figures.

  Tally() = default;
  explicit Tally(const Sample& sample) { add(sample); }

  void add(const Sample& sample);
  [[nodiscard]] int executions() const { return worked + failed; }
  [[nodiscard]] double failure_rate() const { return static_cast<double>(failed) / executions(); }
  [[nodiscard]] bool always_failed() const { return failed > 0 && worked == 0; }
  [[nodiscard]] bool sometimes_failed() const { return failed > 0 && worked > 0; }
};

}  // namespace kernelgate
