#pragma once

#include "model/report.h"
#include "report/render/document.h"

namespace kernelgate {

/// How much of a report is shown. What is cut is counted.
struct ReportScope {
  size_t rows = kEverything;     ///< In each table of workloads.
  size_t details = kEverything;  ///< Workloads that get a section of their own.
  size_t kernels = 10;           ///< In each table of kernels or regions.
  bool every_workload = false;   ///< Sections for those that passed too.
};

/// "fail (1 regressed, 41 within tolerance)"
std::string verdict_line(const Report& report);

Document report_document(const Report& report, const ReportScope& scope = {});

/// The report as Markdown of at most `bytes`, leaving out what matters least. The verdict stays.
std::string report_markdown(const Report& report, size_t bytes);

}  // namespace kernelgate
