#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gate/verdict/comparable.h"

namespace kernelgate {

/// A workload as the base's own suite defines it, where the change edits the definition.
struct BaseDefinition {
  Workload workload;
  std::vector<Difference> differences;
  bool edits_only_env = false;  ///< Both definitions ask for the same work, in other environments.
  bool target_is_new = false;   ///< Only the change's suite lists the target.

  /// The edits of `env` and `vars`, which can change the speed of an unchanged command.
  [[nodiscard]] std::vector<Difference> edited_values() const;
};

/// Whether the difference is in a variable of the workload's or the target's `env`.
bool is_of_env(const Difference& difference);

/// The workloads of the suite `earlier` that a new workload may have replaced through an edit of
/// the matrix: those of its name that the suite `now` lacks.
std::vector<const Workload*> replaced_cells(const Suite& earlier, const Suite& now,
                                            const Workload& added);

/// The workload of the suite `earlier` that this one continues, or null.
const Workload* predecessor(const Suite& earlier, const Workload& workload);

/// Nothing unless the change edits how the workload is run or read, on this target. `before` is
/// the workload in the suite `earlier`, and `after` is the workload in the suite `now`.
std::optional<BaseDefinition> base_definition(const Suite& earlier, const Workload& before,
                                              const Suite& now, const Workload& after,
                                              const std::string& target);

}  // namespace kernelgate
