#include "capture/parsing/foreign_database.h"

#include "util/io/byte_source.h"
#include "util/text.h"

namespace kernelgate {

void with_foreign_database(const fs::path& path, const std::function<void(const Database&)>& use) {
  std::optional<TempDir> folder;
  fs::path file = path;
  if (ByteSource source(path); source.compressed()) {
    file = folder.emplace().path() / "database";
    std::string block(size_t{1} << 20U, '\0');
    while (const size_t count = source.read(block)) append_file(file, {block.data(), count});
  }
  try {
    use(Database(file));
  } catch (const Error& error) {
    std::string_view cause = error.what();
    if (cause.starts_with(file.string() + ": ")) cause.remove_prefix(file.string().size() + 2);
    throw Error("{}: {}", path.string(), cause);
  }
}

Event event_in(const Query& row) {
  return {checked_interval(static_cast<uint64_t>(row.integer(0)),
                           static_cast<uint64_t>(row.integer(1))),
          word_in(row, 2), word_in(row, 3)};
}

std::string column_or(const Database& database, const std::string& table, std::string_view column,
                      std::string_view fallback) {
  for (Query row = database.query("PRAGMA table_info(" + table + ")"); row.next();) {
    if (row.text(1) == column) return std::string(column);
  }
  return std::string(fallback);
}

bool has_table(const FileHead& head, const std::string& glob) {
  if (!head.text.starts_with("SQLite format 3")) return false;
  if (!head.tables)
    with_foreign_database(head.path,
                          [&](const Database& file) { head.tables = table_suffixes(file, ""); });
  return std::ranges::any_of(*head.tables,
                             [&](const auto& name) { return glob_matches(glob, name); });
}

}  // namespace kernelgate
