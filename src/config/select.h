#pragma once

#include "model/suite.h"

namespace kernelgate {

struct WorkloadFilter {
  std::vector<std::string> globs;  ///< A workload's id or name must match one of these globs.
  std::vector<std::string> tags;   ///< A workload must have one of these tags.
};

bool matches_any(const std::vector<std::string>& globs, const Identity& workload);

/// The workloads that pass the filter. Throws Error if a glob or tag selects nothing, which is
/// probably a typing mistake.
std::vector<Workload> select_workloads(const Suite& suite, const WorkloadFilter& filter);

/// The named target, else the suite's target for this GPU, else a target named after `arch`, or
/// `cpu` if `arch` is empty.
Target select_target(const Suite& suite, const std::optional<std::string>& name,
                     const std::string& arch);

}  // namespace kernelgate
