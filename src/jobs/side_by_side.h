#pragma once

// Running one-GPU workloads on several GPUs at once, as the suite's `parallel` asks.

#include "jobs/job_context.h"

namespace kernelgate {

/// Measures one part in a context of its own, and leaves its files in that context's folder.
using MeasurePart = std::function<void(const Plan& part, JobContext& context, const Shard& place)>;

/// Whether the plan has work for more than one GPU.
bool runs_side_by_side(const Plan& plan, JobContext& context);

/// Gives each GPU its workloads, always the same ones, and then runs the workloads that need
/// several GPUs. Returns each part's folder.
std::vector<fs::path> run_side_by_side(const JobOptions& options, const Plan& plan,
                                       JobContext& context, const MeasurePart& measure);

/// Joins the runs in the folders. The result is incomplete if a folder has no run.
Run joined_run(const std::vector<fs::path>& folders);

}  // namespace kernelgate
