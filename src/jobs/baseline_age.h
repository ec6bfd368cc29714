#pragma once

#include "model/report.h"
#include "runner/git/repository.h"

namespace kernelgate {

/// Tells the report how many commits the oldest of the baselines is behind `base`. `folder` holds
/// the target's baseline files.
void add_baseline_age(Report& report, const Baselines& baselines, const fs::path& folder,
                      const Repository& repository, const std::string& base);

}  // namespace kernelgate
