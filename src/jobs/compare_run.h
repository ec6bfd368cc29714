#pragma once

// Reads the two sides of `compare`: captures, runs, baselines or benchmark results.

#include "jobs/plan.h"
#include "jobs/window_options.h"
#include "model/report.h"

namespace kernelgate {

struct CompareOptions {
  std::vector<std::string> base;  ///< Files or folders. Each capture is one execution.
  std::vector<std::string> now;
  WindowOptions window;
  SuiteOptions suite;
  RowFormat rows;  ///< Unless it is empty, each file is a table with these columns.
};

/// Throws Error if a side cannot be read, or if neither side has a selected workload.
Report run_compare(const CompareOptions& options);

}  // namespace kernelgate
