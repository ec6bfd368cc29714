#pragma once

// What `run` and `baseline update` have in common.

#include "cli/output.h"
#include "jobs/recording.h"

namespace kernelgate {

struct RecordingCommand : RecordingOptions {
  OutputFormat format = OutputFormat::Text;
};

void declare(Options& options, RecordingCommand& command);

/// Prints the baselines, or the run as JSON. Returns the exit code, which is inconclusive if no
/// workload was measured, or if the runner failed any.
int show_recorded(const Run& run, const std::vector<Baseline>& baselines, OutputFormat format);

}  // namespace kernelgate
