#pragma once

#include "analysis/selection.h"

namespace kernelgate {

/// Whether the name is that of a well-known collective, such as RCCL's.
bool is_collective(const std::string& kernel);

/// The start of a dispatch, in which it waited for another rank.
struct Wait {
  const Dispatch* dispatch = nullptr;
  int64_t ns = 0;
  uint32_t awaited = 0;  ///< The device that came last.
};

/// Visits each selected call of the kernels in which ranks wait for each other: the well-known
/// collectives, and any kernel whose calls start apart on the ranks and end together.
void for_each_wait(const Trace& trace, const Selection& selection,
                   const std::function<void(const Wait&)>& visit);

/// Splits the time of collectives into work and waiting, and compares the devices' work.
/// The summary must already hold its kernels, and an entry for each device of the trace.
void add_balance(Summary& summary, const Trace& trace, const Selection& selection);

}  // namespace kernelgate
