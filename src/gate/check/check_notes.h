#pragma once

// Notes on how a check went, beyond what the judge's evidence holds.

#include <string>
#include <vector>

#include "gate/check/sampler.h"

namespace kernelgate {

/// The result must be complete but for these notes.
void add_check_notes(WorkloadResult& result, const WorkloadCheck& check, const BaseBuild& base);

/// Says why the base or the control could not serve as a witness.
std::vector<std::string> witness_notes(const Sampler& sampler);

}  // namespace kernelgate
