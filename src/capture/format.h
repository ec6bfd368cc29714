#pragma once

#include <span>
#include <string_view>

#include "capture/builder.h"
#include "util/csv.h"
#include "util/files.h"

namespace kernelgate {

/// What a file adds to its process. Of those that hold kernels, only the first kind is read.
enum class Role {
  Database,
  Json,
  KernelTrace,
  KernelStats,
  Counters,
  Agents,     ///< Read before the kernels.
  Companion,  ///< Ranges, API calls and copies beside a CSV trace.
  CopyStats,
  NoKernels,  ///< Known, but of no use to a summary.
};

/// The start of a file, from which its format is told.
struct FileHead {
  fs::path path;
  std::string text;
  std::vector<CsvHeader> lines;  ///< Each of the first lines, read as a header.

  explicit FileHead(const fs::path& file);
  [[nodiscard]] bool has_columns(std::initializer_list<std::string_view> names) const;
};

struct Format {
  std::string_view description;
  Role role;
  bool (*recognizes)(const FileHead&);
  void (*read)(const fs::path&, TraceBuilder&);
};

/// Nothing if the content is of no known format.
const Format* format_of(const fs::path& file);

std::span<const Format> onednn_formats();
std::span<const Format> rocpd_formats();
std::span<const Format> rocprofv3_csv_formats();
std::span<const Format> rocprofv3_json_formats();
std::span<const Format> stats_csv_formats();

}  // namespace kernelgate
