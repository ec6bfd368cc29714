#pragma once

#include <algorithm>
#include <functional>
#include <string_view>

#include "capture/builder.h"
#include "util/io/files.h"
#include "util/parsing/csv.h"

namespace kernelgate {

/// What a file adds to the trace of its process. The roles that hold kernels come first, richest
/// first, and a process's kernels are read only from its richest file.
enum class Role {
  Database,
  Json,
  KernelTrace,
  Timeline,
  KernelStats,
  Counters,
  Results,    ///< Rows of a benchmark, which are read whatever else there is.
  Agents,     ///< Read before the kernels.
  Companion,  ///< Ranges, API calls and copies beside a CSV trace.
  CopyStats,
  NoKernels,  ///< A known format that is of no use to a summary.
};

inline bool holds_kernels(Role role) {
  return role < Role::Results;
}

inline bool is_one_of(Role role, std::initializer_list<Role> roles) {
  return std::ranges::find(roles, role) != roles.end();
}

/// The start of a file, from which its format is told.
struct FileHead {
  fs::path path;
  std::string text;
  std::vector<CsvHeader> lines;  ///< Each of the first lines, read as a header.
  mutable std::optional<std::vector<std::string>> tables;  ///< A database's tables, once asked for.

  explicit FileHead(const fs::path& file);
  [[nodiscard]] bool has_columns(const std::vector<std::string_view>& names) const;
  [[nodiscard]] bool has_json_key(std::string_view key) const;
};

/// An entry in a file's table of kernels.
struct KernelSymbol {
  std::string name;
  Resources resources;
};

/// What the files of one process have in common.
enum class Naming {
  ByPrefix,  ///< "12_kernel_trace.csv" and "12_agent_info.csv"
  ByStem,    ///< "results.csv" and "results.stats.csv"
};

struct Format {
  std::string_view description;
  Role role;
  std::function<bool(const FileHead&)> recognizes;
  void (*read)(const fs::path&, TraceBuilder&);
  Naming naming = Naming::ByPrefix;
  /// What the user is told if a file of this format holds no kernels.
  std::string_view remedy = "Record with rocprofv3 --kernel-trace";
};

/// Tells a file's format from its content. An unknown format gives null or, if the file is
/// `required`, an Error that lists the formats with kernels or results.
const Format* format_of(const fs::path& file, bool required = false);

std::vector<Format> chrome_formats();
std::vector<Format> csv_trace_formats();
std::vector<Format> migraphx_formats();
std::vector<Format> onednn_formats();
std::vector<Format> result_formats();
std::vector<Format> rocpd_formats();
std::vector<Format> rocprofv3_json_formats();
std::vector<Format> rpd_formats();
std::vector<Format> stats_csv_formats();
std::vector<Format> unread_formats();

/// For a file that the user named, and that has rows anywhere in it. Otherwise null.
const Format* format_of_any_rows(const fs::path& file);

}  // namespace kernelgate
