#pragma once

#include <string>
#include <vector>

#include "capture/format.h"

namespace kernelgate {

struct CaptureFile {
  fs::path path;
  const Format* format;
};

/// The files that one process wrote, with the richest source of kernels first.
using FileGroup = std::vector<CaptureFile>;

struct CaptureFiles {
  std::vector<FileGroup> groups;
  std::vector<fs::path> unknown;
};

/// A file with its siblings, or everything under a folder. Throws Error if the path does not exist,
/// or is a file of no known format.
CaptureFiles find_capture_files(const fs::path& capture);

/// The path without the suffix that rocprofv3 gave the file. The files of one process share it.
std::optional<std::string> process_prefix(const fs::path& file);

}  // namespace kernelgate
