#pragma once

// From what an execution left behind to its sample.

#include "runner/logged_runner.h"

namespace kernelgate {

/// The output was read, and what it says is a failure of the workload.
class BadResult : public Error {
 public:
  using Error::Error;
};

/// The trace that the profiler recorded. Throws Error, with the likely causes, if no kernels were
/// recorded.
Trace recorded_trace(const Workload& workload, const fs::path& capture, const RawLog& log);

/// The sample of a command that exited with 0. `trace` is null if the command was not profiled, and
/// `results` is the workload's results file. Throws Error if a figure is missing or out of bounds.
Sample sample_of(const Workload& workload, Purpose purpose, const FinishedCommand& command,
                 const Trace* trace, const fs::path& results);

}  // namespace kernelgate
