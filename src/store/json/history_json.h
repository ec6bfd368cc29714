#pragma once

#include "model/bisection.h"
#include "model/history.h"

namespace kernelgate {

std::string changes_json(const std::vector<Change>& changes,
                         const std::vector<WorkloadKey>& failing);
std::string bisection_json(const Bisection& bisection);

}  // namespace kernelgate
