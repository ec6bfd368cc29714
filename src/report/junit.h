#pragma once

#include <string>

#include "model/report.h"

namespace kernelgate {

/// A suite per target, and a case per workload and per accuracy check. A regression is a failure,
/// what could not be measured an error, and what was not compared or does not gate is skipped.
std::string junit_xml(const Report& report);

}  // namespace kernelgate
