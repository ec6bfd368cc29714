#pragma once

// Signs that a program was built again, for a job that would reuse earlier samples.

#include "runner/invocation_builder.h"

namespace kernelgate {

struct FileChange {
  int64_t time_ns = 0;  ///< Since the epoch.
  fs::path file;
};

/// When a file was last written, replaced or renamed. The time is zero for an absent file.
FileChange last_change_of(const fs::path& file);

/// The latest change to a file of the checkout, except to logs and Python's caches.
FileChange last_change_in(const Checkout& checkout);

/// The last changes to the code that the workloads name or have on a search path, wherever it lies.
std::vector<FileChange> program_stamps(const InvocationBuilder& invocations,
                                       const std::vector<Workload>& workloads);

}  // namespace kernelgate
