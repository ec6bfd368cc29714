#include "runner/base/code_files.h"

#include <algorithm>
#include <deque>
#include <fstream>

#include "util/parsing/regex.h"

namespace kernelgate {
namespace {

std::string next_bytes(std::ifstream& stream, size_t count) {
  std::string bytes(count, '\0');
  stream.read(bytes.data(), std::ssize(bytes));
  bytes.resize(static_cast<size_t>(stream.gcount()));
  return bytes;
}

std::string first_bytes(const fs::path& file) {
  constexpr size_t kLongestShebang = 256;
  std::error_code absent;
  if (!fs::is_regular_file(file, absent)) return "";  // Opening a pipe would block.
  std::ifstream stream(file, std::ios::binary);
  return next_bytes(stream, kLongestShebang);
}

}  // namespace

bool is_machine_code(const fs::path& file) {
  return first_bytes(file).starts_with("\177ELF");
}

bool is_code(const fs::path& file) {
  static const Regex kCodeName(
      R"(\.(py|pyc|sh|bash|pl|rb|lua|jl|js|jar|so(\.\d+)*|hsaco|c|cc|cpp|cxx|h|hpp|cu|cuh|hip|cl|ptx|rs|go|f90)\z)");
  return kCodeName.found_in(file.filename().string()) || is_machine_code(file) ||
         !shebang_of(file).empty();
}

bool is_build_input(const fs::path& file) {
  static const Regex kBuildFile(
      R"((\A((GNU)?[Mm]akefile|CMakeLists\.txt|meson\.build|BUILD|Cargo\.toml))"
      R"(|\.(mk|cmake|bazel|bzl|in|inc|inl|hh|hxx|tpp|pyx|pxd|s|S|asm|ll|mlir|td))\z)");
  return kBuildFile.found_in(file.filename().string()) || (is_code(file) && !is_machine_code(file));
}

bool is_vendored(const fs::path& relative) {
  static const Regex kFolder(
      R"((?i)(\A|/)[._]?((third|3rd)[_-]?party|vendor(ed)?|extern(als?)?|deps|dependencies)"
      R"(|subprojects|node_modules|(site|dist)-packages|vcpkg_installed|conan2?)/)");
  return kFolder.found_in(relative.string());
}

std::string shebang_of(const fs::path& file) {
  const std::string start = first_bytes(file);
  return start.starts_with("#!") ? start.substr(0, start.find('\n')) : "";
}

bool is_lfs_placeholder(const fs::path& file) {
  return first_bytes(file).starts_with("version https://git-lfs.");
}

bool same_content(const fs::path& one, const fs::path& other) {
  constexpr size_t kBlock = size_t{1} << 16U;
  std::error_code absent;
  if (fs::file_size(one, absent) != fs::file_size(other, absent) || absent) return false;
  std::ifstream first(one, std::ios::binary);
  std::ifstream second(other, std::ios::binary);
  while (first && second) {
    if (next_bytes(first, kBlock) != next_bytes(second, kBlock)) return false;
  }
  return first.eof() && second.eof();
}

bool is_present(const fs::path& path) {
  std::error_code absent;
  return fs::exists(path, absent);
}

bool is_within(const fs::path& path, const fs::path& folder) {
  return (path / "").native().starts_with((folder / "").native());
}

bool is_python_environment(const fs::path& folder) {
  return is_present(folder / "pyvenv.cfg") || is_present(folder / "conda-meta");
}

void walk_folder(const fs::path& folder,
                 const std::function<bool(const fs::directory_entry&)>& visit) {
  for (std::deque folders{folder}; !folders.empty(); folders.pop_front()) {
    std::error_code unreadable;
    for (fs::directory_iterator entry(folders.front(), unreadable), end; entry != end;
         entry.increment(unreadable)) {
      const bool is_folder = !entry->is_symlink(unreadable) && entry->is_directory(unreadable);
      if (entry->path().filename() == ".git" || (is_folder && is_python_environment(*entry)))
        continue;
      if (visit(*entry) && is_folder) folders.push_back(*entry);
    }
  }
}

}  // namespace kernelgate
