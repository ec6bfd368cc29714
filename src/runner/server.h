#pragma once

#include <string>

#include "runner/process/process.h"

namespace kernelgate {

/// One that nothing listens on at the moment. Throws Error.
int free_port();

struct Readiness {
  std::string url;  ///< Either may be empty.
  std::string log_pattern;
  double timeout_s = 0;
};

/// Waits until the address answers with success and the log holds the pattern. Returns how the
/// server ended, or that it timed out, if it never gets there.
std::optional<Exit> wait_until_ready(Child& server, const fs::path& log,
                                     const Readiness& readiness);

}  // namespace kernelgate
