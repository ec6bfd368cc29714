#include "code/built_files.h"

#include <glob.h>

#include <memory>
#include <set>

#include "util/error.h"

namespace kernelgate {
namespace {

std::vector<fs::path> paths_matching(const fs::path& path) {
  if (fs::exists(path)) return {path};
  glob_t found{};
  const std::unique_ptr<glob_t, void (*)(glob_t*)> owner(&found, globfree);
  if (glob(path.c_str(), 0, nullptr, &found) != 0)
    throw Error("{}: no such file or folder", path.string());
  return {found.gl_pathv, found.gl_pathv + found.gl_pathc};
}

void add_files(const BuiltPath& path, std::set<fs::path>& seen, std::vector<BuiltPath>& files) {
  std::error_code broken_link;
  const fs::path real = fs::canonical(path.file, broken_link);
  if (broken_link || !seen.insert(real).second) return;
  if (fs::is_regular_file(real)) files.push_back(path);
  if (!fs::is_directory(real)) return;
  for (const fs::path& entry : std::set<fs::path>(fs::directory_iterator(path.file), {})) {
    if (entry.filename() != ".git") add_files({entry, path.within / entry.filename()}, seen, files);
  }
}

}  // namespace

std::vector<BuiltPath> built_files(const fs::path& path) {
  std::vector<BuiltPath> files;
  std::set<fs::path> seen;
  for (const fs::path& match : paths_matching(path)) {
    if (fs::is_other(match))
      throw Error("{}: not a file or a folder; save a pipe's data first", match.string());
    add_files({match, match == path ? "" : match.filename()}, seen, files);
  }
  return files;
}

}  // namespace kernelgate
