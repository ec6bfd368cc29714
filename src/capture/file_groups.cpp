#include "capture/file_groups.h"

#include <algorithm>

#include "util/error.h"
#include "util/parsing/regex.h"

namespace kernelgate {
namespace {

Role role_of(const CaptureFile& file) {
  return file.format->role;
}

/// A key that all files of one process share. A file that someone renamed has no key.
std::optional<std::string> process_key(const fs::path& file, const Format& format) {
  static const Regex kStem(R"(\A(.*?)(?:\.(?:\w+_)?stats)?(?:\.[a-z]+)?(?:\.gz|\.zst)?\z)");
  static const Regex kLegacyStats(R"(\.(\w+_)?stats\.csv)");
  const std::string name = file.filename();
  if (format.role == Role::Results) return file.string() + "/";
  if (format.naming == Naming::ByPrefix && !kLegacyStats.found_in(name))
    return process_prefix(file);
  return file.parent_path().string() + "/" + kStem.last_capture(name).value_or(name) + ".";
}

/// JAX writes its trace a second time under this name.
bool is_second_copy(const fs::path& file, const std::vector<fs::path>& files) {
  return file.filename() == "perfetto_trace.json.gz" &&
         std::ranges::any_of(files, [&](const fs::path& other) {
           return other.parent_path() == file.parent_path() &&
                  other.string().ends_with(".trace.json.gz");
         });
}

/// A damaged file is an error only if it might be part of the capture.
const Format* format_in_folder(const fs::path& file) {
  static const Regex kCaptureEnding(R"(\.(csv|json|db|rpd)\b)");
  try {
    return format_of(file);
  } catch (const Error&) {
    if (kCaptureEnding.found_in(file.filename().string())) throw;
    return nullptr;
  }
}

FileGroup with_siblings(const fs::path& file) {
  const Format* format = format_of(file, /*required=*/true);
  FileGroup group{{file, format}};
  const fs::path absolute = fs::absolute(file);
  const auto prefix = process_key(absolute, *format);
  if (!prefix || prefix->ends_with('/')) return group;
  for (const auto& entry : fs::directory_iterator(absolute.parent_path())) {
    if (entry.path() == absolute || !entry.is_regular_file() ||
        !entry.path().string().starts_with(*prefix))
      continue;
    const Format* sibling = format_of(entry);
    // The file that was named stays the source of the kernels.
    if (sibling == nullptr || process_key(entry, *sibling) != prefix ||
        (holds_kernels(format->role) && sibling->role <= format->role))
      continue;
    group.push_back({file.parent_path() / entry.path().filename(), sibling});
  }
  std::ranges::stable_sort(group, {}, role_of);
  return group;
}

/// Files that people renamed join the process in their folder, if the folder has only one process.
void adopt_renamed(std::map<std::string, FileGroup>& groups,
                   const std::vector<CaptureFile>& renamed) {
  for (const CaptureFile& file : renamed) {
    std::vector<FileGroup*> neighbours;
    for (auto& [key, group] : groups) {
      const bool has_kernels = std::ranges::any_of(group, holds_kernels, role_of);
      if (has_kernels && group.front().path.parent_path() == file.path.parent_path())
        neighbours.push_back(&group);
    }
    const bool joins =
        neighbours.size() == 1 && (!holds_kernels(role_of(file)) ||
                                   std::ranges::count(*neighbours[0], role_of(file), role_of) == 0);
    (joins ? *neighbours[0] : groups[file.path]).push_back(file);
  }
}

}  // namespace

std::optional<std::string> process_prefix(const fs::path& file) {
  static const Regex kSuffix(
      R"(\A(|.*_)(?:results|agent_info|counter_collection|pc_sampling_(?:host_trap|stochastic)|)"
      R"((?:kernel|regions|memory_copy|memory_allocation|scratch_memory|domain|(?:marker|hip|hsa|rccl)_api))"
      R"(_(?:trace|stats))\.(?:csv|json|db)(?:\.gz|\.zst)?\z)");
  const auto prefix = kSuffix.last_capture(file.filename().string());
  if (!prefix) return std::nullopt;
  return file.parent_path().string() + "/" + *prefix;
}

CaptureFiles find_capture_files(const fs::path& capture) {
  if (fs::is_regular_file(capture)) return {{with_siblings(capture)}, {}};

  CaptureFiles found;
  std::map<std::string, FileGroup> groups;
  FileGroup renamed;
  const auto files = files_under(capture);
  for (const fs::path& file : files) {
    if (is_second_copy(file, files)) continue;
    const Format* format = format_in_folder(file);
    if (format == nullptr) {
      found.unknown.push_back(file);
    } else {
      const auto prefix = process_key(file, *format);
      (prefix ? groups[*prefix] : renamed).push_back({file, format});
    }
  }
  std::ranges::stable_sort(renamed, {}, role_of);
  adopt_renamed(groups, renamed);
  for (auto& [key, group] : groups) {
    std::ranges::stable_sort(group, {}, role_of);
    found.groups.push_back(std::move(group));
  }
  return found;
}

}  // namespace kernelgate
