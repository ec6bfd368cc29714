#pragma once

#include <vector>

#include "model/trace.h"

namespace kernelgate {

/// A dispatch whose end cannot be right.
struct Overrun {
  size_t dispatch = 0;  ///< Index into ProcessTrace::dispatches.
  int64_t likely_ns =
      0;  ///< The kernel's usual duration, or less if the stream has no room for it.
};

/// The dispatches that outlast several later kernels of their own stream, and that are also far
/// longer than their kernel's usual call.
std::vector<Overrun> find_overruns(const Trace& trace, const ProcessTrace& process);

}  // namespace kernelgate
