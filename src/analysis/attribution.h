#pragma once

#include <vector>

#include "analysis/intervals.h"
#include "model/summary.h"
#include "model/trace.h"

namespace kernelgate {

/// The range that an event belongs to.
struct Owner {
  uint32_t range : 31 = kNoRange;  ///< Index into ProcessTrace::ranges.
  bool by_launch : 1 = false;      ///< The whole event counts for the range, not just the overlap.
};

/// The owners of one process's events, in the events' order. Empty if the process has no ranges.
struct Ownership {
  Attribution method = Attribution::Overlap;
  std::vector<Owner> dispatches;
  std::vector<Owner> copies;
};

/// Launch attribution gives way to overlap where the capture ties no event to a range.
Ownership attribute(const ProcessTrace& process, Attribution wanted);

}  // namespace kernelgate
