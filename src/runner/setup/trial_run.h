#pragma once

#include "model/starter.h"

namespace kernelgate {

/// Runs the command in the current folder: under rocprofv3 if there is one, and plainly if that
/// fails. Throws Error, with the end of the output, if the command fails.
Starter try_command(const std::vector<std::string>& command);

}  // namespace kernelgate
