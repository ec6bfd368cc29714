#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/run.h"

namespace kernelgate {

// Each gives the reasons why two results cannot be compared.
// What only one side knows is no difference.

std::vector<std::string> definition_differences(const Identity& base, const Identity& now);

/// By the driver's word for the GPU, and by the captures'.
std::vector<std::string> gpu_differences(const Origin& base, std::span<const Sample> base_samples,
                                         const Origin& now, std::span<const Sample> new_samples);

/// Differences that are worth a note but don't stop a comparison.
std::vector<std::string> environment_notes(const Origin& base, const Origin& now);

}  // namespace kernelgate
