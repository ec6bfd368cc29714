#pragma once

// Pairs the kernels of two sides by their names and their work, in O(n log n) time.

#include <span>
#include <string>
#include <vector>

#include "model/sample.h"

namespace kernelgate {

using NamedKernel = std::pair<const std::string, KernelCost>;
using NamedKernels = std::span<const NamedKernel* const>;

/// Indices into the two sides.
struct KernelPair {
  size_t base = 0;
  size_t now = 0;
};

/// Gives each kernel of the smaller side a partner of its own, in the order of the base.
/// `name_weight` is what wholly different names count for, where a doubled time counts for about a
/// third.
std::vector<KernelPair> closest_pairs(NamedKernels base, NamedKernels now, double name_weight);

/// The closest pairs, and then each other kernel with the kernel of the smaller side that it is
/// most like. Neither side may be empty.
std::vector<KernelPair> closest_cover(NamedKernels base, NamedKernels now, double name_weight);

}  // namespace kernelgate
