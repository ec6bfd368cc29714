#pragma once

#include "cli/options.h"

namespace kernelgate {

/// Adds `accept`, `reopen` and `issues` to the command `history`.
void add_triage_commands(Options& history);

}  // namespace kernelgate
