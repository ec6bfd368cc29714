#pragma once

#include "model/run.h"
#include "util/io/files.h"

namespace kernelgate {

/// A baseline as YAML. The text is reproducible, and rounded so that a diff shows only what
/// matters.
std::string baseline_yaml(const Baseline& baseline);

/// Throws Error, as "file:line: key: cause", if the file is damaged or from a later kernelgate.
Baseline parse_baseline(const std::string& text, const std::string& file);

/// Whether the file starts like a baseline.
bool is_baseline(const fs::path& path);

/// The path of a workload's baseline, relative to the baselines folder.
fs::path baseline_path(const std::string& target, const std::string& id);

/// The baseline files of a target that no workload has under its present or an earlier id.
std::vector<fs::path> orphaned_baselines(const fs::path& folder, const std::string& target,
                                         const Suite& suite);

/// The text of a file, or nothing if there is no such file.
using FileSource = std::function<std::optional<std::string>(const fs::path&)>;

/// The baselines that exist for these workloads, under their present or earlier ids.
Baselines load_baselines(const fs::path& folder, const std::string& target,
                         const std::vector<Workload>& workloads,
                         const FileSource& source = text_on_disk);

}  // namespace kernelgate
