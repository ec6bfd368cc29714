#pragma once

#include "model/history.h"

namespace kernelgate {

/// Averages each workload's undisturbed executions. The result has no key yet.
HistoryRun to_history_run(const Run& run, const Policy& policy);

}  // namespace kernelgate
