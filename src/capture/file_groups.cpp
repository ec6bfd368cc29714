#include "capture/file_groups.h"

#include <algorithm>

#include "util/error.h"
#include "util/regex.h"

namespace kernelgate {
namespace {

bool has_kernels(const FileGroup& group) {
  return std::ranges::any_of(
      group, [](const CaptureFile& file) { return holds_kernels(file.format->role); });
}

void sort_by_role(FileGroup& group) {
  std::ranges::stable_sort(group, {}, [](const CaptureFile& file) { return file.format->role; });
}

FileGroup with_siblings(const fs::path& file) {
  const Format* format = format_of(file);
  if (format == nullptr) {
    throw Error("{}: {}; expected rocprofv3's CSV, rocpd or JSON output, or a oneDNN log",
                file.string(), fs::is_empty(file) ? "the file is empty" : "unknown format");
  }
  FileGroup group{{file, format}};
  const fs::path absolute = fs::absolute(file);
  const auto prefix = process_prefix(absolute);
  if (!prefix || prefix->ends_with('/')) return group;
  for (const auto& entry : fs::directory_iterator(absolute.parent_path())) {
    if (entry.path() == absolute || !entry.is_regular_file() || process_prefix(entry) != prefix)
      continue;
    const Format* sibling = format_of(entry);
    // The file that was named stays the source of the kernels.
    if (sibling == nullptr || (holds_kernels(format->role) && sibling->role <= format->role))
      continue;
    group.push_back({file.parent_path() / entry.path().filename(), sibling});
  }
  sort_by_role(group);
  return group;
}

/// Files that people renamed belong to the one process in their folder, if it has just one.
void adopt_renamed(std::map<std::string, FileGroup>& groups,
                   const std::vector<CaptureFile>& renamed) {
  for (const CaptureFile& file : renamed) {
    std::vector<FileGroup*> neighbours;
    for (auto& [key, group] : groups) {
      if (has_kernels(group) && group.front().path.parent_path() == file.path.parent_path())
        neighbours.push_back(&group);
    }
    const bool joins =
        neighbours.size() == 1 &&
        std::ranges::none_of(*neighbours[0], [&](const CaptureFile& other) {
          return holds_kernels(file.format->role) && other.format->role == file.format->role;
        });
    (joins ? *neighbours[0] : groups[file.path]).push_back(file);
  }
}

}  // namespace

bool holds_kernels(Role role) {
  return role <= Role::Counters;
}

std::optional<std::string> process_prefix(const fs::path& file) {
  static const Regex kSuffix(
      R"(\A(|.*_)(?:results|agent_info|counter_collection|pc_sampling_(?:host_trap|stochastic)|)"
      R"((?:kernel|memory_copy|memory_allocation|scratch_memory|domain|(?:marker|hip|hsa|rccl)_api))"
      R"(_(?:trace|stats))\.(?:csv|json|db)(?:\.gz)?\z)");
  const auto prefix = kSuffix.last_capture(file.filename().string());
  if (!prefix) return std::nullopt;
  return file.parent_path().string() + "/" + *prefix;
}

std::vector<fs::path> files_under(const fs::path& capture) {
  if (!fs::exists(capture)) throw Error("{}: no such file or folder", capture.string());
  if (fs::is_regular_file(capture)) return {capture};
  if (!fs::is_directory(capture))
    throw Error("{}: not a file or a folder; save a pipe's data first", capture.string());
  std::vector<fs::path> files;
  for (const auto& entry : fs::recursive_directory_iterator(capture)) {
    if (entry.is_regular_file()) files.push_back(entry);
  }
  std::ranges::sort(files);
  return files;
}

CaptureFiles find_capture_files(const fs::path& capture) {
  if (fs::is_regular_file(capture)) return {{with_siblings(capture)}, {}};

  CaptureFiles found;
  std::map<std::string, FileGroup> groups;
  FileGroup renamed;
  for (const fs::path& file : files_under(capture)) {
    const Format* format = format_of(file);
    if (format == nullptr) {
      found.unknown.push_back(file);
    } else {
      const auto prefix = process_prefix(file);
      (prefix ? groups[*prefix] : renamed).push_back({file, format});
    }
  }
  sort_by_role(renamed);
  adopt_renamed(groups, renamed);
  for (auto& [key, group] : groups) {
    sort_by_role(group);
    found.groups.push_back(std::move(group));
  }
  return found;
}

}  // namespace kernelgate
