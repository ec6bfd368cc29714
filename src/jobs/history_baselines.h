#pragma once

// Baselines for `check --db`.

#include "store/history/history.h"

namespace kernelgate {

struct HistoryBaselines {
  Baselines baselines;
  /// The workloads whose baseline may be a step or a spike, so that only a base can judge them.
  std::set<std::string> force_pairing;
  std::string note;  ///< Says where the baselines are from.
};

/// Takes each workload's latest undisturbed run at the first of `commits` that has such a run.
/// With no commits, as outside git, the latest undisturbed run of any commit serves.
HistoryBaselines baselines_from_history(const History& history,
                                        const std::vector<std::string>& commits,
                                        const std::vector<Workload>& workloads,
                                        const std::string& target, const Policy& policy);

}  // namespace kernelgate
