#pragma once

// The benchmarks whose results need no description, as JSON and as they print them.

#include "capture/results/result_text.h"

namespace kernelgate {

struct KnownTool {
  std::string_view description;
  const char* sign;  ///< A pattern that only this tool's results match, near their start.
  Rows (*read)(const ResultText&);
  std::string_view remedy = "Check that the benchmark ran";  ///< For results with no rows.
};

KnownTool google_benchmark();
KnownTool llama_bench();
KnownTool nvbench();
KnownTool pytest_benchmark();
KnownTool serving_benchmark();
KnownTool vllm_offline_benchmark();

}  // namespace kernelgate
