#pragma once

// Telling code from data, and finding the code in a checkout. A file that cannot be read counts as
// absent.

#include <functional>

#include "util/io/files.h"

namespace kernelgate {

/// Whether the file is a compiled program or library.
bool is_machine_code(const fs::path& file);

/// Whether the file is machine code, a script or source code.
bool is_code(const fs::path& file);

/// Whether a build can make machine code from the file, or is steered by the file.
bool is_build_input(const fs::path& file);

/// Whether a path from a checkout's top leads through a folder with a usual name for dependencies.
bool is_vendored(const fs::path& relative);

/// The first line of a script that starts with `#!`, or empty.
std::string shebang_of(const fs::path& file);

/// Whether the file stands in for one that Git LFS has not fetched.
bool is_lfs_placeholder(const fs::path& file);

bool same_content(const fs::path& one, const fs::path& other);

/// Like `fs::exists`, but a path that cannot be looked up is absent.
bool is_present(const fs::path& path);

/// Whether the path is the folder or lies below the folder, going by their names alone.
bool is_within(const fs::path& path, const fs::path& folder);

/// Whether the folder is a virtual or conda environment.
bool is_python_environment(const fs::path& folder);

/// Visits what lies below a folder, the shallowest entries first. A folder is entered if `visit`
/// returns true. Links are not followed, and git's folders and Python environments are left out.
void walk_folder(const fs::path& folder,
                 const std::function<bool(const fs::directory_entry&)>& visit);

}  // namespace kernelgate
