#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/inspection.h"
#include "model/summary.h"

namespace kernelgate {

/// Puts one kernel's details from both sides together; `base` may be empty. `wanted` is a name, a
/// part of a name or a glob. Of several matching kernels the busiest is taken. Throws Error if no
/// kernel matches.
Inspection inspect_kernel(const KernelDetails& base, const KernelDetails& now,
                          const std::string& wanted,
                          const std::optional<std::string>& wanted_in_base = std::nullopt);

/// The time of each HIP call, per iteration of its side.
Inspection inspect_host(const std::vector<ApiSummary>& base, double base_iterations,
                        const std::vector<ApiSummary>& now, double new_iterations);

}  // namespace kernelgate
