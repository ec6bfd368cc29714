#pragma once

#include "model/metric.h"

namespace kernelgate {

/// The rates in a program's output; else its times; else the command's own duration.
std::vector<Metric> guess_metrics(std::string_view log);

/// For the user to check.
std::string describe_guess(const std::vector<Metric>& metrics);

}  // namespace kernelgate
