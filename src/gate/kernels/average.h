#pragma once

#include <span>
#include <vector>

#include "model/sample.h"

namespace kernelgate {

using Profiles = std::vector<const Profile*>;

/// The mean of at least one profile, with the noise between them. A missing kernel counts as zero.
Profile average(const Profiles& profiles);

/// Those whose total kernel time is at the lowest level; `limit` is its tolerance in log cost.
Profiles undisturbed(const Profiles& profiles, double limit);

/// How far from a level a cost may lie and still belong to it, for a tolerance of `limit`.
constexpr double cluster_reach(double limit) {
  return 1.5 * limit;
}

}  // namespace kernelgate
