#pragma once

// Baselines for `check --db`.

#include "store/history/history.h"

namespace kernelgate {

struct HistoryBaselines {
  Baselines baselines;
  /// Ids whose baseline is a step or a spike; it is too soon to say which.
  std::set<std::string> force_pairing;
  std::string note;  ///< Where they are from.
};

/// For each workload, its latest undisturbed run at the first of `commits` that has one. With no
/// commits, as outside git, its latest at all.
HistoryBaselines baselines_from_history(const History& history,
                                        const std::vector<std::string>& commits,
                                        const std::vector<Workload>& workloads,
                                        const std::string& target, const Policy& policy);

}  // namespace kernelgate
