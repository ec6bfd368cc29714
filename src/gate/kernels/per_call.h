#pragma once

// Compares kernels per call where the two sides made different numbers of calls.

#include "gate/kernels/kernel_comparison.h"

namespace kernelgate {

/// What a kernel would cost if it were called as often as `like`, at each launch shape.
KernelCost at_calls_of(const KernelCost& cost, const KernelCost& like);

/// The time of the calls that only one side made, which a comparison per call leaves out.
struct Uncompared {
  double base_ns = 0;
  double new_ns = 0;
};

/// The traces that a phase is from.
struct Surroundings {
  const Profile& whole_base;
  const Profile& whole_new;
  /// Loops of the base that are among the work, since the change has no such loop. Extra calls of
  /// their kernels may be a regression of the loop, so they count, unless the amount of work
  /// changed.
  const Profiles& dissolved;
  std::set<std::string> tuned;  ///< The kernels that an autotuner ran on either side.
};

/// For work outside loops, whose amount a tuner or a warm-up may change. Every kernel is brought to
/// the base's calls, and a kernel that only one side runs there is left out if the other side's
/// trace has its like.
Uncompared compare_per_call(KernelComparison& rest, const Rules& rules, const Surroundings& around,
                            ProfileStore& store);

/// For a loop or a whole trace, whose calls are part of its cost. Two kinds of kernel are brought
/// to the base's calls all the same: one whose lost calls would hide that each call is slower, and
/// one whose share of an iteration changed only with where the loop ends.
void even_out_calls(KernelComparison& sides, const Rules& rules, const Surroundings& around,
                    ProfileStore& store);

}  // namespace kernelgate
