#pragma once

// Which loops of several executions are the same loop.

#include <deque>

#include "gate/kernels/average.h"

namespace kernelgate {

/// Keeps the profiles that are derived from samples, at addresses that do not change.
using ProfileStore = std::deque<Profile>;

/// One execution as loops, each per iteration, and the totals of all other work.
struct ExecutionPhases {
  const Profile* whole = nullptr;
  Profiles loops;
  const Profile* once = nullptr;
};

/// The steady window as the only loop. A sample of release 0.1 tells no more.
ExecutionPhases window_and_rest(const Sample& sample, ProfileStore& store);

/// The sample's own phases, or else `window_and_rest`. The sample must have a profile.
ExecutionPhases phases_of(const Sample& sample, ProfileStore& store);

/// Each list of profiles has an entry for every execution.
struct CommonPhases {
  std::vector<Profiles> loops;
  Profiles rest;                  ///< The work outside `loops`. Empty if there are no such loops.
  Profiles unmatched;             ///< The first execution's other loops, which are in `rest`.
  Profiles absent;                ///< Those of `unmatched` that another execution has nothing like.
  size_t absent_before_last = 0;  ///< How many of `absent` come before the last common loop.
};

/// Finds the loops that all executions have, by their kernels.
CommonPhases common_phases(std::span<const ExecutionPhases> executions, ProfileStore& store);

/// The phases of a baseline: the mean of each common phase. Nothing unless every profiled sample
/// has phases.
std::optional<Phases> average_phases(std::span<const Sample> samples, const Rules& rules);

}  // namespace kernelgate
