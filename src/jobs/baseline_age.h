#pragma once

#include "model/report.h"
#include "runner/git/repository.h"

namespace kernelgate {

/// The workloads whose baselines are not known to be of the code at `base`. Commits that touch only
/// `folder`, which holds the baselines, do not count.
std::set<std::string> outdated_baselines(const Baselines& baselines, const fs::path& folder,
                                         const Repository& repository, const std::string& base);

/// Tells the report how many commits the oldest of the baselines is behind `base`. `folder` holds
/// the target's baseline files.
void add_baseline_age(Report& report, const Baselines& baselines, const fs::path& folder,
                      const Repository& repository, const std::string& base);

/// Points out baseline files that belong to no workload. There must be some.
std::string orphans_note(const std::vector<fs::path>& orphans);

}  // namespace kernelgate
