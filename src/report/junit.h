#pragma once

#include <string>

#include "model/report.h"

namespace kernelgate {

/// JUnit XML with a test suite for each target, and a case for each workload and each accuracy
/// check. A regression is a failure, and a workload that could not be measured is an error. A
/// workload that was not compared or does not gate is skipped.
std::string junit_xml(const Report& report);

}  // namespace kernelgate
