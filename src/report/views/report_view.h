#pragma once

#include "model/report.h"
#include "report/render/document.h"

namespace kernelgate {

/// How much of a report is shown. The document says how many rows and sections were cut.
struct ReportScope {
  size_t rows = kEverything;     ///< The most workloads in each table.
  size_t details = kEverything;  ///< The most workloads that get a section of their own.
  size_t kernels = 10;           ///< The most rows in each table of kernels or regions.
  bool every_workload = false;   ///< Whether workloads that passed get a section too.
};

/// The verdict with its counts, such as "fail (1 regressed, 41 within tolerance)".
std::string verdict_line(const Report& report);

Document report_document(const Report& report, const ReportScope& scope = {});

/// The report as Markdown of at most `bytes`, leaving out what matters least. The verdict stays.
std::string report_markdown(const Report& report, size_t bytes);

}  // namespace kernelgate
