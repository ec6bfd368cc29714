#pragma once

#include <string>

#include "model/suite.h"
#include "runner/process/process.h"

namespace kernelgate {

/// One that nothing listens on at the moment. Throws Error.
int free_port();

/// Waits until the address answers with success and the log holds the pattern. Returns how the
/// server ended, or that it timed out, if it never gets there.
std::optional<Exit> wait_until_ready(Child& server, const fs::path& log, const Server& settings,
                                     const std::string& url);

}  // namespace kernelgate
