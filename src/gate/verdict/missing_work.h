#pragma once

#include "gate/rules.h"
#include "gate/verdict/evidence.h"

namespace kernelgate {

/// Adds what the profiles show of work that the change did not do.
void add_missing_work(Evidence& evidence, const Rules& rules, std::span<const Sample> base,
                      std::span<const Sample> now);

}  // namespace kernelgate
