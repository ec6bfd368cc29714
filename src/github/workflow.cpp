#include "github/workflow.h"

#include <fmt/format.h>

#include <algorithm>

#include "util/text.h"
#include "util/unicode.h"

namespace kernelgate {
namespace {

constexpr int kMostPerLevel = 10;
constexpr size_t kLongestMessage = 1000;

std::string command_data(std::string_view text) {
  return replace_all(log_safe(shorten(printable(text), kLongestMessage)), "%", "%25");
}

std::string annotation(const char* level, const std::string& title, const std::string& message) {
  return fmt::format("::{} title={}::{}\n", level,
                     replace_all(replace_all(command_data(title), ":", "%3A"), ",", "%2C"),
                     command_data(message));
}

}  // namespace

std::string annotations(const Report& report) {
  std::string commands;
  std::map<bool, int> counts;
  for (const WorkloadResult& workload : report.workloads) {
    if ((!workload.fails() && !workload.undecided()) || ++counts[workload.fails()] > kMostPerLevel)
      continue;
    const bool by_accuracy =
        workload.fails() && workload.status != Status::Regressed && !workload.has_new_failure();
    commands += annotation(
        workload.fails() ? "error" : "warning",
        fmt::format("{} {}", workload.id, by_accuracy ? "accuracy" : name_of(workload.status)),
        by_accuracy ? workload.accuracy_message : workload.reason);
  }
  if (report.verdict == Verdict::Inconclusive && commands.empty())
    return annotation("warning", "kernelgate", "nothing could be compared");
  return commands;
}

std::string step_outputs(const Report& report, const std::string& report_path) {
  std::string lines = fmt::format("verdict={}\n", name_of(report.verdict));
  for (const Status status : {Status::Regressed, Status::Improved, Status::Inconclusive}) {
    lines += fmt::format("{}={}\n", name_of(status),
                         std::ranges::count(report.workloads, status, &WorkloadResult::status));
  }
  if (report.verdict == Verdict::Inconclusive)
    lines += fmt::format("only-noise={}\n", is_only_noise(report.workloads));
  // The file has no escapes, so a line break in a value would start another output.
  if (!report_path.empty() && report_path.find_first_of("\r\n") == std::string::npos)
    lines += fmt::format("report={}\n", report_path);
  return lines;
}

}  // namespace kernelgate
