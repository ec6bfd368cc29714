#include <fmt/format.h>

#include <algorithm>

#include "report/views/views.h"
#include "util/text.h"
#include "util/unicode.h"

namespace kernelgate {
namespace {

/// What JUnit calls the result of a case. Each name but "pass" is also an XML element.
enum class CaseResult { Pass, Failure, Error, Skipped };
constexpr auto names(CaseResult) {
  return std::array{"pass", "failure", "error", "skipped"};
}

struct Case {
  std::string name;
  CaseResult result = CaseResult::Pass;
  std::string message;
  std::string details;
};

std::string xml_text(std::string_view text) {
  const std::string result = with_escapes(log_safe(text), "&<>\"", "&#{:d};");
  // U+FFFE and U+FFFF are valid UTF-8, but XML forbids them.
  return replace_all(replace_all(result, "\xEF\xBF\xBE", "?"), "\xEF\xBF\xBF", "?");
}

Case timing_case(const WorkloadResult& workload) {
  if (workload.passed()) return {workload.id};
  CaseResult result = workload.undecided() ? CaseResult::Error : CaseResult::Skipped;
  if (workload.gate && workload.has_new_failure()) result = CaseResult::Error;
  if (workload.gate && workload.status == Status::Regressed) result = CaseResult::Failure;
  return {workload.id, result, fmt::format("{}: {}", name_of(workload.status), workload.reason),
          render_text(workload_document(workload, Medium::Terminal))};
}

Case accuracy_case(const WorkloadResult& workload) {
  CaseResult result = workload.accuracy == Accuracy::Pass ? CaseResult::Pass : CaseResult::Skipped;
  if (workload.gate && workload.is_inaccurate())
    result = workload.accuracy == Accuracy::Fail ? CaseResult::Failure : CaseResult::Error;
  return {workload.id + " (accuracy)", result, workload.accuracy_message,
          workload.accuracy_log_tail};
}

std::string counts(const std::vector<Case>& cases) {
  const auto count = [&](CaseResult result) {
    return std::ranges::count(cases, result, &Case::result);
  };
  return fmt::format(R"(tests="{}" failures="{}" errors="{}" skipped="{}")", cases.size(),
                     count(CaseResult::Failure), count(CaseResult::Error),
                     count(CaseResult::Skipped));
}

}  // namespace

std::string junit_xml(const Report& report) {
  std::map<std::string, std::vector<Case>> suites;
  for (const WorkloadResult& workload : report.workloads) {
    auto& cases = suites[workload.target.empty() ? "kernelgate" : "kernelgate." + workload.target];
    cases.push_back(timing_case(workload));
    if (workload.accuracy != Accuracy::None) cases.push_back(accuracy_case(workload));
  }
  if (report.verdict == Verdict::Inconclusive &&
      std::ranges::none_of(report.workloads, &WorkloadResult::undecided)) {
    suites["kernelgate"].push_back({"verdict", CaseResult::Error, "nothing could be compared"});
  }
  std::vector<Case> all;
  std::string body;
  for (const auto& [suite, cases] : suites) {
    all.insert(all.end(), cases.begin(), cases.end());
    body +=
        fmt::format("  <testsuite name=\"{}\" {}>\n", xml_text(printable(suite)), counts(cases));
    for (const auto& [name, result, message, details] : cases) {
      body += fmt::format(R"(    <testcase classname="{}" name="{}">)", xml_text(printable(suite)),
                          xml_text(printable(name)));
      if (result != CaseResult::Pass)
        body += fmt::format(R"(<{0} message="{1}">{2}</{0}>)", name_of(result),
                            xml_text(printable(message)), xml_text(details));
      body += "</testcase>\n";
    }
    body += "  </testsuite>\n";
  }
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"kernelgate\" "
      "{}>\n{}</testsuites>\n",
      counts(all), body);
}

}  // namespace kernelgate
