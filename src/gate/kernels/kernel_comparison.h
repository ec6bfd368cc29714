#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "gate/kernels/average.h"
#include "gate/kernels/matching.h"
#include "gate/rules.h"

namespace kernelgate {

struct ComparedGroup : KernelGroup {
  Tolerance tolerance;
  KernelCost base_cost;
  KernelCost new_cost;
  /// How much of the group's slowdown is made up for by kernels that vanished or lost calls.
  double offset_ns = 0;

  /// The time that the group may gain, given the base's total kernel time.
  [[nodiscard]] double allowed_ns(double total_ns) const;
};

/// The profiled executions of two sides, in one kind of window, with their kernels matched.
/// Points into the samples that it was made from.
struct KernelComparison {
  Profiles base_profiles;
  Profiles new_profiles;
  Profile base;  ///< The average of the undisturbed executions, as is `now`.
  Profile now;
  double total_ns = 0;  ///< The sum of the base's kernels that are not ignored.
  std::vector<ComparedGroup> groups;
  std::vector<std::shared_ptr<const Profile>> rescaled;  ///< Owns the profiles that no sample has.
};

/// Nothing unless both sides have a profiled execution.
std::optional<KernelComparison> compare_kernels(const Rules& rules, std::span<const Sample> base,
                                                std::span<const Sample> now);

/// The launch shape of `now` that needs more scratch than it did, or null.
const ShapeCost* shape_with_more_scratch(const KernelCost& base, const KernelCost& now);

/// Whether the base ran kernels that count and the change ran none, as after a fallback to the CPU.
bool only_ignored_kernels_ran(const Rules& rules, std::span<const Sample> base,
                              std::span<const Sample> now);

/// The named kernels of a profile as if they were one.
KernelCost combined_cost(const Profile& profile, const std::vector<std::string>& names);

}  // namespace kernelgate
