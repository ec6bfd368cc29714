#pragma once

#include "analysis/repetition.h"

namespace kernelgate {

/// The timed loop among kernels in launch order, with their times as weights. That is the dominant
/// repetition, unless it is a tuner's. Without one, it is a loop whose iterations differ only in
/// their order and in kernels of next to no weight.
std::optional<Repetition> find_loop(std::span<const uint32_t> symbols,
                                    std::span<const uint32_t> weights);

}  // namespace kernelgate
