#include "cli/output.h"

#include <ctime>

#include "github/workflow.h"
#include "jobs/out_folder.h"
#include "report/views/views.h"
#include "runner/process/environment.h"
#include "store/documents.h"
#include "util/error.h"
#include "util/parsing/dates.h"

namespace kernelgate {
namespace {

constexpr std::array kReportFiles{
    std::pair(OutputFormat::Json, "report.json"), std::pair(OutputFormat::Markdown, "report.md"),
    std::pair(OutputFormat::Html, "report.html"), std::pair(OutputFormat::Junit, "junit.xml")};

std::string render(const Report& report, OutputFormat format) {
  if (format == OutputFormat::Json) return report_json(report);
  if (format == OutputFormat::Junit) return junit_xml(report);
  if (format == OutputFormat::Markdown) return render_markdown(report_document(report));
  return render(
      report_document(report, {format == OutputFormat::Html ? Medium::Page : Medium::Terminal}),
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

std::string render(Document document, OutputFormat format) {
  if (format == OutputFormat::Html) {
    document.emplace_back(
        Paragraph{"kernelgate made this page on " + format_day(std::time(nullptr)) + "."});
    return render_html(document);
  }
  return format == OutputFormat::Markdown ? render_markdown(document) : render_text(document);
}

void remove_reports(const fs::path& out) {
  std::error_code absent;
  if (!fs::is_directory(out, absent)) return;
  const OutFolder not_in_use(out);
  for (const auto& [file_format, name] : kReportFiles) fs::remove(out / name, absent);
}

void declare_format(Options& options, OutputFormat& format, const std::vector<OutputFormat>& more) {
  std::vector formats{OutputFormat::Text, OutputFormat::Markdown, OutputFormat::Json};
  formats.insert(formats.end(), more.begin(), more.end());
  options.choice("--format NAME", format, formats, "What to print");
}

void declare_report_format(Options& options, OutputFormat& format) {
  declare_format(options, format, {OutputFormat::Html, OutputFormat::Junit});
}

int deliver(const Report& report, OutputFormat format, const fs::path& out) {
  for (const auto& [file_format, name] : kReportFiles) {
    if (!out.empty()) write_file(out / name, render(report, file_format));
  }
  tell_actions(report, out);
  print(render(report, format));
  if (report.verdict == Verdict::Inconclusive) return kInconclusive;
  return report.verdict == Verdict::Pass ? kPassed : kFailed;
}

}  // namespace kernelgate
