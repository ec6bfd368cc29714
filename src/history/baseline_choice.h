#pragma once

// Which stored result serves as a workload's baseline.

#include <unordered_map>

#include "gate/job.h"
#include "model/history.h"

namespace kernelgate {

/// How many commits lie between each ancestor and the base. Empty outside git.
using Distances = std::unordered_map<std::string, size_t>;

struct BaselineChoice {
  const HistoryPoint* point = nullptr;
  const HistoryPoint* crash = nullptr;  ///< The nearest run, if that run crashed.
  bool doubtful = false;  ///< The run is far from those before it, and may be a step or a spike.
};

/// The latest sound run at the nearest commit, preferring one that worked. A run is unsound if it
/// was disturbed, had uncommitted changes, is a spike beyond `tolerance` or is one of `unsound`.
std::optional<BaselineChoice> choose_baseline(const Timeline& timeline, const Distances& distances,
                                              double tolerance, std::set<int64_t> unsound);

/// Puts the history's baselines in the place of the files, except where the change edits a file.
void prefer_history(Precedents& precedents, const Baselines& from_history);

}  // namespace kernelgate
