#pragma once

// Finding a checkout's CMake builds, by the source folder that each CMakeCache.txt names.

#include <set>

#include "runner/base/checkout.h"
#include "runner/process/process.h"

namespace kernelgate {

/// The source folder for which a build folder is configured. Nothing for any other folder.
std::optional<fs::path> cmake_source(const fs::path& folder);

/// The build folder of `root` below `root` that holds the program, or else the one that was
/// configured last.
std::optional<fs::path> cmake_folder(const fs::path& root, const fs::path& program = {});

/// The build folder of the checkout that lies outside of it and holds the path.
std::optional<fs::path> outside_build(const Checkout& checkout, const fs::path& path);

/// Those outside build folders to which a command, its scripts or its environment lead.
std::set<fs::path> outside_builds(const Checkout& checkout, const Invocation& command);

}  // namespace kernelgate
