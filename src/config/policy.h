#pragma once

#include <string>

#include "model/suite.h"
#include "util/parsing/yaml.h"

namespace kernelgate {

/// Reads `tolerances`, `renames`, `false_alarm_rate` and `budget` from the top of a suite.
Policy read_policy(const Yaml& root, const std::string& file);

}  // namespace kernelgate
