#pragma once

#include <string>

namespace kernelgate {

/// Whether this machine's `sh` finds the script's syntax valid. Nothing in the script runs.
bool shell_parses(const std::string& script);

}  // namespace kernelgate
