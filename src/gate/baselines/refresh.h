#pragma once

#include "gate/rules.h"
#include "model/run.h"

namespace kernelgate {

/// The fresh baseline with the stored one's figures wherever these moved no more than their noise,
/// so that two refreshes rarely edit the same lines. Nothing if no figure moved.
std::optional<Baseline> refreshed(const Baseline& stored, Baseline fresh, const Rules& rules);

}  // namespace kernelgate
