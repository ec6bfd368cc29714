#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gate/verdict/comparable.h"

namespace kernelgate {

/// A workload as the base's own suite defines it, for a base that cannot run the change's command.
struct BaseDefinition {
  Workload workload;
  std::vector<Difference> differences;
};

/// Nothing unless the change edits how the workload is run or read, on this target. `before` is
/// the workload in the suite `earlier`, and `after` is the workload in the suite `now`.
std::optional<BaseDefinition> base_definition(const Suite& earlier, const Workload& before,
                                              const Suite& now, const Workload& after,
                                              const std::string& target);

}  // namespace kernelgate
