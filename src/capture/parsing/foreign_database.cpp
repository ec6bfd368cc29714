#include "capture/parsing/foreign_database.h"

#include "util/io/byte_source.h"
#include "util/text.h"

namespace kernelgate {

void with_foreign_database(const fs::path& path, const std::function<void(const fs::path&)>& use) {
  std::optional<TempDir> folder;
  fs::path file = path;
  if (ByteSource source(path); source.compressed()) {
    file = folder.emplace().path() / "database";
    std::string block(size_t{1} << 20U, '\0');
    while (const size_t count = source.read(block)) append_file(file, {block.data(), count});
  }
  try {
    use(file);
  } catch (const Error& error) {
    std::string_view cause = error.what();
    if (cause.starts_with(file.string() + ": ")) cause.remove_prefix(file.string().size() + 2);
    throw Error("{}: {}", path.string(), cause);
  }
}

bool has_table(const FileHead& head, const std::string& glob) {
  if (!head.text.starts_with("SQLite format 3")) return false;
  if (!head.tables) {
    with_foreign_database(head.path, [&](const fs::path& file) {
      const Database database(file);
      head.tables.emplace();
      for (Query names = database.query("SELECT name FROM sqlite_master WHERE type = 'table'");
           names.next();)
        head.tables->push_back(names.string(0));
    });
  }
  return std::ranges::any_of(*head.tables,
                             [&](const auto& name) { return glob_matches(glob, name); });
}

}  // namespace kernelgate
