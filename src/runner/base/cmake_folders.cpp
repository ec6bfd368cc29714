#include "runner/base/cmake_folders.h"

#include "runner/base/script_words.h"
#include "util/parsing/regex.h"
#include "util/text.h"

namespace kernelgate {

std::optional<fs::path> cmake_source(const fs::path& folder) {
  static const Regex kSource("^CMAKE_HOME_DIRECTORY:INTERNAL=(.*)");
  const fs::path cache = folder / "CMakeCache.txt";
  if (!is_present(cache)) return std::nullopt;
  return kSource.last_capture(read_file(cache));
}

std::optional<fs::path> cmake_folder(const fs::path& root, const fs::path& program) {
  std::optional<fs::path> chosen;
  walk_folder(root, [&](const fs::directory_entry& entry) {
    const auto source = cmake_source(entry);
    if (!source) return entry.path().parent_path() == root;
    const auto is_newer = [&] {
      return !is_within(program, *chosen) && fs::last_write_time(entry.path() / "CMakeCache.txt") >
                                                 fs::last_write_time(*chosen / "CMakeCache.txt");
    };
    std::error_code absent;
    if (fs::equivalent(*source, root, absent) &&
        (!chosen || is_within(program, entry) || is_newer()))
      chosen = entry;
    return false;
  });
  return chosen;
}

std::optional<fs::path> outside_build(const Checkout& checkout, const fs::path& path) {
  std::error_code absent;
  fs::path folder = fs::canonical(path, absent);
  if (absent || is_within(folder, checkout.top)) return std::nullopt;
  for (; !is_within(checkout.top, folder); folder = folder.parent_path()) {
    const auto source = cmake_source(folder);
    if (source && checkout.locate(*source)) return folder;
  }
  return std::nullopt;
}

std::set<fs::path> outside_builds(const Checkout& checkout, const Invocation& command) {
  auto texts = reachable_words(command);
  for (const auto& [name, value] : command.environment) {
    if (name != "OLDPWD" && contains(value, "/")) texts.push_back(value);
  }
  std::set<fs::path> folders;
  for (const std::string& text : texts) {
    for (const auto path : split(text, ':')) {
      if (const auto folder = outside_build(checkout, command.directory / path))
        folders.insert(*folder);
    }
  }
  return folders;
}

}  // namespace kernelgate
