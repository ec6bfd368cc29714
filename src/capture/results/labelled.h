#pragma once

// Figures that a program prints with a label, such as "Throughput: 120 images/s".

#include "capture/results/result_text.h"

namespace kernelgate {

/// A metric with a pattern for each labelled rate, or else for each labelled time. Banners,
/// timeouts and progress bars are left out. Empty if there are too many to be a program's few
/// results.
std::vector<Metric> labelled_metrics(const ResultText& text);

/// The metric's pattern as a person would write the line.
std::string sample_line(const Metric& metric);

/// The figures of lines that look alike and name a case each, such as "M=16 N=64: 12.5 us".
Rows labelled_rows(const ResultText& text);

}  // namespace kernelgate
