#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/suite.h"

namespace kernelgate {

struct WorkloadFilter {
  std::vector<std::string> globs;  ///< Any of them, matched against the id and the name.
  std::vector<std::string> tags;   ///< Any of them.
};

bool matches_any(const std::vector<std::string>& globs, const Identity& workload);

/// Throws Error if a glob or tag selects nothing, which is more likely a slip than a wish.
std::vector<Workload> select_workloads(const Suite& suite, const WorkloadFilter& filter);

/// The target that was named, else the suite's target for this GPU, else one named after the GPU,
/// or `cpu` if `arch` is empty.
Target select_target(const Suite& suite, const std::optional<std::string>& name,
                     const std::string& arch);

}  // namespace kernelgate
