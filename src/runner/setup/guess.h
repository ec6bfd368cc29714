#pragma once

#include "model/metric.h"

namespace kernelgate {

/// The rates in a program's output, else the times in the output, else the command's own duration.
std::vector<Metric> guess_metrics(std::string_view log);

/// Describes the guessed metrics, so that the user can check the guess.
std::string describe_guess(const std::vector<Metric>& metrics);

}  // namespace kernelgate
