#pragma once

#include <cstddef>

namespace kernelgate {

/// Fisher's exact test, one-sided: the chance of at least `hits` in `trials`, if the hits of both
/// groups fell at random.
double fisher_tail(size_t hits, size_t trials, size_t other_hits, size_t other_trials);

}  // namespace kernelgate
