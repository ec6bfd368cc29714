#pragma once

#include <vector>

#include "config/values.h"
#include "model/suite.h"

namespace kernelgate {

/// One workload for each matrix cell of each entry.
std::vector<Workload> read_workloads(const Yaml* entries, const Yaml* defaults, const Scope& scope);

/// The control takes nothing from `defaults`, whose settings point at the code under test.
Workload read_control(const Yaml& node, const Scope& scope);

/// The settings that decide whether two results of a workload are comparable.
StringMap definition_of(const Workload& workload);

}  // namespace kernelgate
