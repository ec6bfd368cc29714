#pragma once

#include <span>

// report.json. A report may come from a stranger's pull request, so the reader limits its size and
// shape, and the writer keeps to the same limits.

#include "model/report.h"
#include "util/io/files.h"

namespace kernelgate {

inline constexpr size_t kLargestReport = size_t{64} << 20U;

/// Indented if that fits, else on one line, and cut by `cut_report` if even that is too large.
/// Throws Error if no cut is enough.
std::string report_json(const Report& report, size_t most_bytes = kLargestReport);

/// Leaves out the rows that changed least until the report's JSON fits, and says so in a note. No
/// workload or status is lost. Returns the size, which is more than asked for if no cut is enough.
size_t cut_report(Report& report, size_t most_bytes);

/// Throws Error, with the file and the field, for a report that is damaged or beyond the limits.
Report read_report(const fs::path& path);

/// Cuts the notes and the changes to the gate down to numbers that hold for all reports together.
/// A note says how many were left out.
void limit_remarks(std::span<Report> reports);

}  // namespace kernelgate
