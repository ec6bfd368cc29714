#pragma once

#include <vector>

#include "gate/kernels/matching.h"
#include "gate/kernels/phase_matching.h"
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
  [[nodiscard]] bool exceeds_tolerance(double total_ns) const {
    return !tolerance.ignore && new_cost.ns - base_cost.ns - offset_ns > allowed_ns(total_ns);
  }
};

/// The profiled executions of two sides, in one window or phase, with their kernels matched.
struct KernelComparison {
  Profiles base_profiles;
  Profiles new_profiles;
  Profile base;  ///< The average of the undisturbed executions, as is `now`.
  Profile now;
  /// What a kernel's impact is a share of: the base's kernels that are not ignored, and `other_ns`.
  double total_ns = 0;
  std::vector<ComparedGroup> groups;
  double other_ns = 0;  ///< The base's kernel time in other phases, in the units of this one.
};

/// Each side needs a profile. The result points to the profiles, and into `store`.
KernelComparison compare_profiles(const Rules& rules, Profiles base, Profiles now,
                                  ProfileStore& store, double other_ns = 0);

/// Makes the sides' figures the averages of just these of their profiles. The matching stays.
void average_over(KernelComparison& sides, const Rules& rules, const Profiles& base,
                  const Profiles& now);

/// The launch shape of `now` that needs more scratch than it did, or null.
const ShapeCost* shape_with_more_scratch(const KernelCost& base, const KernelCost& now);

/// The named kernels of a profile as if they were one.
KernelCost combined_cost(const Profile& profile, const std::vector<std::string>& names);

}  // namespace kernelgate
