#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/inspection.h"
#include "model/summary.h"

namespace kernelgate {

/// Puts one kernel's details from both sides together; `base` may be empty. `wanted` is a name, a
/// part of one or a glob, and of several matches the busiest is taken. Throws Error if none
/// matches.
Inspection inspect_kernel(const KernelDetails& base, const KernelDetails& now,
                          const std::string& wanted,
                          const std::optional<std::string>& wanted_in_base = std::nullopt);

/// Time by HIP call. Each side's is divided by its iterations.
Inspection inspect_host(const std::vector<ApiSummary>& base, double base_iterations,
                        const std::vector<ApiSummary>& now, double new_iterations);

}  // namespace kernelgate
