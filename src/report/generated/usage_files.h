#pragma once

#include "model/usage.h"

namespace kernelgate {

std::string man_page(const CommandUsage& program, const std::string& version);

/// For bash, and for zsh after `bashcompinit`.
std::string completion_script(const CommandUsage& program);

}  // namespace kernelgate
