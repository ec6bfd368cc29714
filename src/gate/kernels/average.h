#pragma once

#include <span>
#include <vector>

#include "gate/rules.h"
#include "model/sample.h"

namespace kernelgate {

using Profiles = std::vector<const Profile*>;

/// The whole traces or the windows, as `kind` says, of the samples that have them.
Profiles profiles_in(std::span<const Sample> samples, std::optional<Profile> Sample::*kind);

/// The logarithm of each profile's kernel time.
std::vector<double> kernel_time_costs(const Profiles& profiles, const Rules& rules);

/// The profiles whose kernel time shows no disturbance.
Profiles undisturbed(const Profiles& profiles, const Rules& rules);

/// The mean of at least one profile, with the noise between them. A missing kernel counts as zero.
Profile average(const Profiles& profiles, const Rules& rules);

}  // namespace kernelgate
