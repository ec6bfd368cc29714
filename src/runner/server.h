#pragma once

#include <string>

#include "model/suite.h"
#include "runner/process/process.h"

namespace kernelgate {

/// A port that nothing listens on at the moment. Throws Error.
int free_port();

/// Waits until `url`, if given, answers with success and the log matches `ready_log`. Returns
/// nothing once the server is ready, and otherwise how the server ended or timed out.
std::optional<Exit> wait_until_ready(Child& server, const fs::path& log, const Server& settings,
                                     const std::string& url);

}  // namespace kernelgate
