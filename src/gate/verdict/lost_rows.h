#pragma once

#include <span>

#include "gate/rules.h"
#include "model/report.h"

namespace kernelgate {

/// Those of `due` that the base measured and the new side did not, although it has rows or metrics.
std::vector<Metric> lost_rows(const std::vector<Metric>& due, std::span<const Sample> base,
                              std::span<const Sample> now, const Rules& rules);

/// A lost row that failed makes the workload an error, and any other makes it missing, unless it is
/// red anyway. Rows that have no result on either side get a note.
void add_lost_rows(WorkloadResult& result, const std::vector<Metric>& lost,
                   std::span<const Sample> now);

}  // namespace kernelgate
