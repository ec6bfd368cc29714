#pragma once

// Prints results in the format that the user chose, and gives a report its exit code.

#include "cli/options.h"
#include "jobs/console.h"
#include "model/report.h"
#include "report/render/document.h"
#include "util/io/files.h"

namespace kernelgate {

enum class OutputFormat { Text, Markdown, Json, Html, Junit, Csv };
constexpr auto names(OutputFormat) {
  return std::array{"text", "markdown", "json", "html", "junit", "csv"};
}

/// Declares `--format` with text, Markdown, JSON and any `more` formats.
void declare_format(Options& options, OutputFormat& format,
                    const std::vector<OutputFormat>& more = {});
void declare_report_format(Options& options, OutputFormat& format);

/// Renders as HTML or Markdown if the format is one of those, and as text otherwise.
std::string render(Document document, OutputFormat format);

/// Removes an earlier job's reports, so that a job which cannot start leaves no verdict behind.
/// Throws Error if a running job has the folder.
void remove_reports(const fs::path& out);

/// Prints the report, writes it in every format to `out` unless that is empty, and tells GitHub
/// Actions if this is an Actions job. Returns the exit code.
int deliver(const Report& report, OutputFormat format, const fs::path& out);

}  // namespace kernelgate
