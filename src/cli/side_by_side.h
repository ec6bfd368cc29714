#pragma once

// Running one-GPU workloads on several GPUs at once, as the suite's `parallel` asks.

#include "cli/session.h"

namespace kernelgate {

/// Measures one part with a session of its own, and leaves its files in that session's folder.
using MeasurePart = std::function<void(const Plan& part, JobContext& context, const Shard& place)>;

/// Whether the plan has work for more than one GPU.
bool runs_side_by_side(const Plan& plan, JobContext& context);

/// Gives each GPU its workloads, always the same ones, and then runs those that need more than one.
/// Returns each part's folder.
std::vector<fs::path> run_side_by_side(const JobOptions& options, const Plan& plan,
                                       JobContext& context, const MeasurePart& measure);

/// The runs in those folders as one. It is incomplete if one is lacking.
Run joined_run(const std::vector<fs::path>& folders);

}  // namespace kernelgate
