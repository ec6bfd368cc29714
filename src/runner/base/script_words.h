#pragma once

#include "runner/process/process.h"

namespace kernelgate {

/// The words of the shell scripts that a command names, and of the scripts that those name. The
/// variables of the command's environment are filled in, but nothing that a script computes.
std::vector<std::string> script_words(const Invocation& command);

/// The command's own words, then those of its scripts.
std::vector<std::string> reachable_words(const Invocation& command);

}  // namespace kernelgate
