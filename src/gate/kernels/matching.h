#pragma once

#include <set>
#include <string>
#include <vector>

#include "gate/rules.h"
#include "model/report.h"

namespace kernelgate {

/// Kernels of the base and of the new side that do the same job. Largest first on each side.
struct KernelGroup {
  std::vector<std::string> base;
  std::vector<std::string> now;
  Lineage lineage = Lineage::Same;
  /// Kernels of other groups that lost calls to this group.
  std::vector<std::string> donors;
  bool gave_work = false;  ///< An operation in this group's name has moved to another group.

  [[nodiscard]] const std::string& name() const { return now.empty() ? base.front() : now.front(); }
};

/// Puts every kernel of both profiles in exactly one group. `occasional` kernels ran in only some
/// executions of a side, as an autotuner's picks do, and are grouped with all their alternatives.
std::vector<KernelGroup> match_kernels(const Profile& base, const Profile& now,
                                       const Renames& renames,
                                       const std::set<std::string>& occasional = {});

}  // namespace kernelgate
