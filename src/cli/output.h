#pragma once

// Results go to standard output; everything else to standard error.

#include <string>

#include "cli/options.h"
#include "model/report.h"
#include "report/render/document.h"
#include "util/io/files.h"

namespace kernelgate {

/// Throws Error if it cannot be written.
void print(std::string_view result);

/// One line for the user, which may hold foreign text.
void tell(const std::string& message);

/// A line that the next one replaces. Does nothing, and returns false, unless on a terminal.
bool show_status(const std::string& line);

/// In "text", "markdown" or "html".
std::string render(const Document& document, const std::string& format);

/// Creates the folder, and keeps it out of git.
fs::path prepare_out(const fs::path& out);

/// So that a job which cannot start leaves no earlier verdict behind.
void remove_reports(const fs::path& out);

void add_report_format(Options& options, std::string& format);
void add_top_option(Options& options, std::optional<int>& top);
size_t most_rows(std::optional<int> top);

/// Prints the report, writes it in every format to `out` unless that is empty, and tells GitHub
/// Actions if it runs there. Returns the exit code.
int deliver(const Report& report, const std::string& format, const fs::path& out);

}  // namespace kernelgate
