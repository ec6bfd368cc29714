#pragma once

// Finds the signs that a profiler lost kernel records.

#include <vector>

#include "analysis/launches.h"

namespace kernelgate {

/// What the capture lacks of one process.
struct Losses {
  /// The indices of the dispatches that have a record, but no real times. In ascending order.
  std::vector<size_t> untimed;
  /// How many dispatch ids between the first and the last have no record.
  size_t missing_ids = 0;
  LaunchCheck launches;
};

/// The losses of each process.
std::vector<Losses> find_losses(const Trace& trace);

}  // namespace kernelgate
