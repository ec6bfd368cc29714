#pragma once

#include "model/starter.h"

namespace kernelgate {

/// Runs the command once in the current folder. Throws Error, with the end of the output, if the
/// command fails.
Starter try_command(const std::vector<std::string>& command);

}  // namespace kernelgate
