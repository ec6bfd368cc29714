#pragma once

#include <optional>
#include <vector>

#include "analysis/regions.h"
#include "model/summary.h"

namespace kernelgate {

std::vector<Advice> advise(const Summary& summary, const std::optional<MainRegion>& main_region);

}  // namespace kernelgate
