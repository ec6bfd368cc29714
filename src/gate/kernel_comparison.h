#pragma once

#include <optional>
#include <span>
#include <vector>

#include "gate/average.h"
#include "gate/lineage.h"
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
};

/// Nothing unless both sides have a profiled execution.
std::optional<KernelComparison> compare_kernels(const Rules& rules, std::span<const Sample> base,
                                                std::span<const Sample> now);

/// The named kernels of a profile as if they were one.
KernelCost combined_cost(const Profile& profile, const std::vector<std::string>& names);

}  // namespace kernelgate
