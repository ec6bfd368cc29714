#pragma once

#include "config/values.h"
#include "model/suite.h"

namespace kernelgate {

Server read_server(const Yaml& node, const Scope& scope);

/// Reads a launcher: either its command, or a map with the command under `command`.
Launcher read_launcher(const Yaml& node, const Scope& scope, bool has_server);

}  // namespace kernelgate
