#pragma once

#include "config/values.h"
#include "model/suite.h"

namespace kernelgate {

Server read_server(const Yaml& node, const Scope& scope);

/// A list of arguments, or a map with them under `command`.
Launcher read_launcher(const Yaml& node, const Scope& scope, bool has_server);

}  // namespace kernelgate
