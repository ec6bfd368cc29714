#pragma once

#include <vector>

#include "model/summary.h"
#include "model/trace.h"

namespace kernelgate {

/// The range that an event belongs to, and how much of the event's time counts for it.
struct Owner {
  uint32_t range;  ///< Index into ProcessTrace::ranges, or kNoRange.
  int64_t ns;
};

/// The owners of one process's events, in their order. Empty if it has no ranges.
struct Ownership {
  Attribution method = Attribution::Overlap;
  std::vector<Owner> dispatches;
  std::vector<Owner> copies;
};

/// Launch attribution gives way to overlap where the capture ties no event to a range.
Ownership attribute(const ProcessTrace& process, Attribution wanted);

}  // namespace kernelgate
