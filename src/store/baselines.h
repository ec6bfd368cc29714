#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "model/run.h"
#include "util/io/files.h"

namespace kernelgate {

/// The same baseline always gives the same text, rounded so that a diff shows only what matters.
std::string baseline_yaml(const Baseline& baseline);

/// Throws Error, as "file:line: key: cause", for a damaged file or one from a later kernelgate.
Baseline parse_baseline(const std::string& text, const std::string& file);

/// Whether the file starts like a baseline.
bool is_baseline(const fs::path& path);

/// Relative to the baselines folder.
fs::path baseline_path(const std::string& target, const std::string& id);

/// The text of a file, or nothing if there is none.
using FileSource = std::function<std::optional<std::string>(const fs::path&)>;

/// The baselines that exist for these workloads, under their present ids or earlier ones.
Baselines load_baselines(const fs::path& folder, const std::string& target,
                         const std::vector<Workload>& workloads,
                         const FileSource& source = text_on_disk);

}  // namespace kernelgate
