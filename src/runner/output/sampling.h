#pragma once

// From what an execution left behind to its sample.

#include "runner/logged_runner.h"
#include "runner/process/secrets.h"

namespace kernelgate {

/// What the profiler recorded, with secrets masked in its names. Throws Error, with the likely
/// causes if there is nothing.
Trace recorded_trace(const Workload& workload, const fs::path& capture, const fs::path& log,
                     const Secrets& secrets);

/// For a command that exited with 0. `trace` is null if it was not profiled, and `results` is the
/// workload's results file. Throws Error for anything that is lacking or out of bounds.
Sample sample_of(const Workload& workload, Purpose purpose, const FinishedCommand& command,
                 const Trace* trace, const fs::path& results);

}  // namespace kernelgate
