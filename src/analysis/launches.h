#pragma once

// Holds what the host launched against what the GPU is recorded to have run.

#include <vector>

#include "model/trace.h"

namespace kernelgate {

/// Each list holds the times at which the host made the calls, in ascending order.
struct LaunchCheck {
  std::vector<int64_t> all;             ///< The launches of kernels and graphs.
  std::vector<int64_t> unrecorded;      ///< The launches that have no record on the GPU.
  std::vector<int64_t> partial_graphs;  ///< The graph launches that have only some records.
  /// The unrecorded launches are few, and the timeline has no room for them to have mattered.
  bool negligible = false;
  int64_t idle_wait_ns = 0;  ///< The host's longest wait for a partial graph on an idle GPU.
};

/// Finds nothing if the process has no API calls, or if their ids do not lead to its kernels.
LaunchCheck check_launches(const Trace& trace, const ProcessTrace& process);

}  // namespace kernelgate
