#pragma once

// Which workloads a change cannot touch.

#include <set>

#include "model/report.h"

namespace kernelgate {

/// Whether a path is the glob's match or lies below one. As in GitHub's filters, `*` and `?` stay
/// within one name, and `**` spans folders.
bool path_matches(std::string_view glob, std::string_view path);

/// Whether any of the files is in the workload's `paths`, and not in its `paths_ignore`.
bool is_touched(const Workload& workload, const std::vector<std::string>& changed);

/// The globs in any `paths` that match none of the files. A typo would otherwise skip for ever.
std::set<std::string> unmatched_globs(const std::vector<Workload>& workloads,
                                      const std::vector<std::string>& files);

WorkloadResult skipped_result(const Workload& workload, const std::string& target);

}  // namespace kernelgate
