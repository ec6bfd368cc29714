#pragma once

#include <functional>

#include "capture/format.h"
#include "util/io/sqlite.h"

namespace kernelgate {

/// Calls `use` with a file that SQLite can open: this one, or a copy if it is compressed. An Error
/// that it throws names the original.
void with_foreign_database(const fs::path& path, const std::function<void(const fs::path&)>& use);

/// Whether it is an SQLite file with a table that matches the glob.
bool has_table(const FileHead& head, const std::string& glob);

}  // namespace kernelgate
