#pragma once

#include "model/usage.h"

namespace kernelgate {

std::string man_page(const CommandUsage& program, const std::string& version);

/// The completion script for bash, which also works in zsh after `bashcompinit`.
std::string completion_script(const CommandUsage& program);

}  // namespace kernelgate
