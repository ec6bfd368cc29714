#pragma once

// Looking inside a kernel, from captures or by executing a workload again. Probes change the
// timing, so these executions never reach the gate.

#include "model/report.h"
#include "runner/runner.h"

namespace kernelgate {

struct InspectionTopic {
  ProbeSettings settings;
  std::string kernel;  ///< A name, a part of one or a glob; empty for the busiest.
  std::optional<std::string> base_kernel;
  bool is_exact = false;  ///< `kernel` is a full name, and selects no other kernel.
};

/// Counters that every GPU has and that fit one pass.
std::vector<std::string> usual_counters();

/// Throws Error if the new capture holds nothing of the kind.
Inspection inspect_captures(const std::optional<fs::path>& base, const fs::path& now,
                            const InspectionTopic& topic);

/// Throws RunnerFault if the runner cannot run the probe, and Error if the workload fails.
Inspection inspect_live(const Workload& workload, bool with_base, InspectionTopic topic,
                        Runner& runner);

/// Adds an inspection to the workload with the worst regressed kernel, or a note on why that
/// failed.
void inspect_worst(Report& report, const std::vector<Workload>& workloads, Probe probe,
                   Runner& runner);

}  // namespace kernelgate
