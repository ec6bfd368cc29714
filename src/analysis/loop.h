#pragma once

#include "analysis/repetition.h"

namespace kernelgate {

/// Finds the timed loop among kernels in launch order, with their times as weights. The loop is the
/// dominant repetition, unless an autotuner made that repetition. If nothing repeats exactly,
/// iterations may differ in the order of their kernels and in kernels of negligible weight.
std::optional<Repetition> find_loop(std::span<const uint32_t> symbols,
                                    std::span<const uint32_t> weights);

}  // namespace kernelgate
