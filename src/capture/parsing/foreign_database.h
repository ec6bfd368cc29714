#pragma once

#include <functional>

#include "capture/format.h"
#include "util/io/sqlite.h"

namespace kernelgate {

/// Calls `use` with the database in `path`, or in a decompressed copy of it. An Error
/// that `use` throws is made to name `path`.
void with_foreign_database(const fs::path& path, const std::function<void(const Database&)>& use);

/// The event in a row whose first columns are the start, the end, the thread and the correlation.
Event event_in(const Query& row);

inline uint32_t word_in(const Query& row, int column) {
  return static_cast<uint32_t>(row.integer(column));
}

/// For a query: the column's name if the table has the column, and otherwise `fallback`. `table` is
/// spelled as in SQL.
std::string column_or(const Database& database, const std::string& table, std::string_view column,
                      std::string_view fallback);

/// Whether the file is an SQLite database with a table that matches the glob.
bool has_table(const FileHead& head, const std::string& glob);

}  // namespace kernelgate
