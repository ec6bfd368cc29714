#pragma once

#include "model/summary.h"

namespace kernelgate {

/// Commands that look inside one kernel. `command` is a shell line that runs the workload.
Advice hotspot_advice(const std::string& lead, const std::string& kernel,
                      const std::string& command);

/// Commands that look at the host, for a slowdown that no kernel explains.
Advice host_advice(const std::string& command);

}  // namespace kernelgate
