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
  /// How much of its slowdown is made up for by kernels that vanished or lost calls.
  double offset_ns = 0;

  /// The time that it may gain, given the base's total kernel time.
  [[nodiscard]] double allowed_ns(double total_ns) const;
};

/// The profiled executions of two sides, in one kind of window, with their kernels matched.
/// Points into the samples that it was made from.
struct KernelComparison {
  Profiles base_profiles;
  Profiles new_profiles;
  Profile base;  ///< Averages of the undisturbed executions.
  Profile now;
  double total_ns = 0;  ///< Of the base, without ignored kernels.
  std::vector<ComparedGroup> groups;
  std::vector<std::shared_ptr<const Profile>> rescaled;  ///< Those that are in no sample.
};

/// Nothing unless both sides have a profiled execution.
std::optional<KernelComparison> compare_kernels(const Rules& rules, std::span<const Sample> base,
                                                std::span<const Sample> now);

/// The launch shape of `now` that needs more scratch than it did, or null.
const ShapeCost* shape_with_more_scratch(const KernelCost& base, const KernelCost& now);

/// All kernels of a profile that are not ignored, as if they were one.
KernelCost counted_cost(const Profile& profile, const Rules& rules);

/// The named kernels of a profile as if they were one.
KernelCost combined_cost(const Profile& profile, const std::vector<std::string>& names);

}  // namespace kernelgate
