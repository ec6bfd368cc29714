#pragma once

#include <functional>

#include "capture/format.h"
#include "util/io/sqlite.h"

namespace kernelgate {

/// Calls `use` with a file that SQLite can open: `path` itself, or a decompressed copy. An Error
/// that `use` throws is made to name `path`.
void with_foreign_database(const fs::path& path, const std::function<void(const fs::path&)>& use);

/// Whether the file is an SQLite database with a table that matches the glob.
bool has_table(const FileHead& head, const std::string& glob);

}  // namespace kernelgate
