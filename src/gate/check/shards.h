#pragma once

#include <string>
#include <vector>

#include "model/report.h"

namespace kernelgate {

/// Keeps the workloads of one shard, and lists the others in `shard.elsewhere`. The split is even
/// by recorded duration, and every runner with the same suite and baselines arrives at the same
/// split.
void keep_shard(std::vector<Workload>& workloads, const Baselines& baselines, Shard& shard);

/// One report for all shards and targets. What a shard or one of `targets` should have reported and
/// did not is `missing`. Throws Error for reports of different commits, or with the same row.
Report merge(const std::vector<Report>& reports, const std::vector<std::string>& targets = {});

}  // namespace kernelgate
