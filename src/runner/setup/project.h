#pragma once

// What the current folder's files say about how to build the project in it.

#include "model/starter.h"

namespace kernelgate {

/// How the project is built so that `command` can run. CMake is configured as the present build is.
ProjectBuild guess_build(const std::vector<std::string>& command);

/// The command as a suite spells it. `{root}` replaces the current folder in absolute paths and in
/// a program that PATH finds there, outside of a Python environment.
Command portable_command(const std::vector<std::string>& arguments);

}  // namespace kernelgate
