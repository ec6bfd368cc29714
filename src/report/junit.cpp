#include "report/junit.h"

#include <fmt/format.h>

#include <algorithm>

#include "report/views/workload_view.h"
#include "util/text.h"
#include "util/unicode.h"

namespace kernelgate {
namespace {

constexpr size_t kKernelsShown = 10;

struct Case {
  std::string name;
  std::string element;  ///< "failure", "error", "skipped", or empty for a pass.
  std::string message;
  std::string details;
};

std::string xml_text(std::string_view text) {
  std::string result;
  for (const char c : log_safe(text))
    result +=
        contains("&<>\"", {&c, 1}) ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  // Valid UTF-8, but no characters of XML.
  return replace_all(replace_all(result, "\xEF\xBF\xBE", "?"), "\xEF\xBF\xBF", "?");
}

Case timing_case(const WorkloadResult& workload) {
  Case result{workload.id, "skipped",
              fmt::format("{}: {}", name_of(workload.status), workload.reason)};
  if (workload.passed()) return {workload.id};
  if (workload.undecided() || (workload.gate && workload.has_new_failure()))
    result.element = "error";
  if (workload.gate && workload.status == Status::Regressed) result.element = "failure";
  result.details = render_text(workload_document(workload, kKernelsShown));
  return result;
}

Case accuracy_case(const WorkloadResult& workload) {
  Case result{workload.id + " (accuracy)", "skipped", workload.accuracy_message,
              workload.accuracy_log_tail};
  if (workload.accuracy == Accuracy::Pass) result.element.clear();
  if (workload.gate && workload.accuracy == Accuracy::Fail) result.element = "failure";
  if (workload.gate && workload.accuracy == Accuracy::Error) result.element = "error";
  return result;
}

std::string counts(const std::vector<Case>& cases) {
  const auto count = [&](const char* element) {
    return std::ranges::count(cases, element, &Case::element);
  };
  return fmt::format(R"(tests="{}" failures="{}" errors="{}" skipped="{}")", cases.size(),
                     count("failure"), count("error"), count("skipped"));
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
    suites["kernelgate"].push_back({"verdict", "error", "nothing could be compared"});
  }
  std::vector<Case> all;
  std::string body;
  for (const auto& [suite, cases] : suites) {
    all.insert(all.end(), cases.begin(), cases.end());
    body +=
        fmt::format("  <testsuite name=\"{}\" {}>\n", xml_text(printable(suite)), counts(cases));
    for (const auto& [name, element, message, details] : cases) {
      body += fmt::format(R"(    <testcase classname="{}" name="{}">)", xml_text(printable(suite)),
                          xml_text(printable(name)));
      if (!element.empty())
        body += fmt::format(R"(<{0} message="{1}">{2}</{0}>)", element,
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
