#include "cli/output.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>

#include "github/workflow.h"
#include "report/junit.h"
#include "report/views/report_view.h"
#include "runner/process/environment.h"
#include "store/documents.h"
#include "util/error.h"
#include "util/unicode.h"

namespace kernelgate {
namespace {

constexpr int kUsualTop = 20;
constexpr std::string_view kEraseLine = "\r\x1b[K";

struct ReportFile {
  const char* format;
  const char* name;
};

constexpr std::array kReportFiles{
    ReportFile{"json", "report.json"}, ReportFile{"markdown", "report.md"},
    ReportFile{"html", "report.html"}, ReportFile{"junit", "junit.xml"}};

bool on_terminal() {
  return isatty(STDERR_FILENO) == 1 && environment_value("CI").empty() &&
         environment_value("TERM") != "dumb";
}

void write_stderr(std::string_view text) {
  static_cast<void>(std::fwrite(text.data(), 1, text.size(), stderr));
}

std::string render(const Report& report, const std::string& format) {
  constexpr size_t kMostKernelsOnPage = 500;
  if (format == "json") return report_json(report);
  if (format == "junit") return junit_xml(report);
  return render(report_document(
                    report, format == "html"
                                ? ReportScope{.kernels = kMostKernelsOnPage, .every_workload = true}
                                : ReportScope{}),
                format);
}

/// The verdict stands even if the runner cannot be told.
void tell_actions(const Report& report, const fs::path& out) {
  if (environment_value("GITHUB_ACTIONS") == "true") write_stderr(annotations(report));
  try {
    if (const auto file = environment_value("GITHUB_OUTPUT"); !file.empty())
      append_file(file, step_outputs(report, out.empty() ? "" : out / "report.json"));
    if (const auto file = environment_value("GITHUB_STEP_SUMMARY"); !file.empty()) {
      const size_t used = fs::is_regular_file(file) ? fs::file_size(file) : 0;
      append_file(
          file, report_markdown(report, kLargestSummary - std::min(used, kLargestSummary)) + "\n");
    }
  } catch (const Error& error) {
    tell(std::string("warning: ") + error.what());
  }
}

}  // namespace

void print(std::string_view result) {
  show_status("");
  if (std::fwrite(result.data(), 1, result.size(), stdout) != result.size() ||
      std::fflush(stdout) != 0) {
    throw Error("cannot write the result: {}", system_error_text());
  }
}

void tell(const std::string& message) {
  show_status("");
  write_stderr(log_safe("kernelgate: " + message) + "\n");
}

bool show_status(const std::string& line) {
  constexpr size_t kUsualColumns = 80;
  if (!on_terminal()) return false;
  winsize size{};
  const bool known = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 1;
  write_stderr(std::string(kEraseLine) +
               shorten(printable(line), (known ? size.ws_col : kUsualColumns) - 1));
  return true;
}

std::string render(const Document& document, const std::string& format) {
  if (format == "html") return render_html(document);
  return format == "markdown" ? render_markdown(document) : render_text(document);
}

fs::path prepare_out(const fs::path& out) {
  std::error_code error;
  if (fs::create_directories(out, error)) write_file(out / ".gitignore", "*\n");
  if (error || access(out.c_str(), W_OK) != 0)
    throw Error("--out {}: cannot write there: {}", out.string(),
                error ? error.message() : system_error_text());
  return fs::absolute(out);
}

void remove_reports(const fs::path& out) {
  std::error_code absent;
  for (const ReportFile& file : kReportFiles) fs::remove(out / file.name, absent);
}

void add_report_format(Options& options, std::string& format) {
  options.choice("--format NAME", format, {"text", "markdown", "json", "html", "junit"},
                 "What to print");
}

void add_top_option(Options& options, std::optional<int>& top) {
  options.number("--top N", top, 0,
                 fmt::format("Rows per table; 0 for all (default: {})", kUsualTop));
}

size_t most_rows(std::optional<int> top) {
  return top == 0 ? kEverything : static_cast<size_t>(top.value_or(kUsualTop));
}

int deliver(const Report& report, const std::string& format, const fs::path& out) {
  for (const ReportFile& file : kReportFiles) {
    if (!out.empty()) write_file(out / file.name, render(report, file.format));
  }
  tell_actions(report, out);
  print(render(report, format));
  constexpr std::array kExitCodes{kPassed, kFailed, kInconclusive};
  return kExitCodes.at(static_cast<size_t>(report.verdict));
}

}  // namespace kernelgate
