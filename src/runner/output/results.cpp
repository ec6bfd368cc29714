#include "runner/output/results.h"

#include "runner/gpu/diagnosis.h"
#include "util/error.h"
#include "util/parsing/numbers.h"
#include "util/parsing/regex.h"
#include "util/text.h"
#include "util/unicode.h"

namespace kernelgate {
namespace {

constexpr size_t kTailLines = 20;
constexpr size_t kLongestQuote = 200;

std::string matching_line(const std::string& pattern, std::string_view log) {
  const Regex regex(pattern);
  for (const auto line : split(log, '\n')) {
    if (regex.found_in(line)) return shorten(printable(trim(line)), kLongestQuote);
  }
  return fmt::format("the check's output matches '{}'", pattern);
}

}  // namespace

Sample failed_sample(Outcome outcome, std::string message, std::string_view log) {
  if (const auto known = diagnose(log); known && outcome == Outcome::Error) {
    message += fmt::format(". {}", known->remedy);
    if (known->runner_at_fault) outcome = Outcome::Unavailable;
  }
  return {outcome, std::move(message), last_lines(log, kTailLines)};
}

Sample failed_sample(std::string_view what, const Exit& exit, std::string_view log) {
  return failed_sample(exit.kind == Exit::Kind::Interrupted ? Outcome::Interrupted : Outcome::Error,
                       fmt::format("{} {}", what, exit.description), log);
}

fs::path results_file(const Workload& workload, const StringMap& values) {
  if (workload.results == kStandardOutput) return fs::path(values.at("scratch")) / kStandardOutput;
  return fs::path(values.at("root")) / expand(workload.results, values);
}

double read_metric(const Metric& metric, std::string_view log, const Exit& exit,
                   const std::optional<JsonDocument>& results) {
  if (results && !metric.pointer.empty()) {
    const auto value = results->number(metric.pointer);
    if (!value) throw Error("{}: the results have no number at {}", metric.name, metric.pointer);
    return *value;
  }
  if (metric.regex.empty()) return exit.seconds;
  const auto text = Regex(metric.regex).last_capture(log);
  if (!text)
    throw Error("{}: the pattern '{}' matches nothing in the output", metric.name, metric.regex);
  const auto value = parse_number(printable(*text));
  if (!value)
    throw Error("{}: '{}' is not a number", metric.name, shorten(printable(*text), kLongestQuote));
  return *value;
}

Sample accuracy_sample(const AccuracyCheck& check, const Exit& exit, std::string_view log) {
  if (exit.kind != Exit::Kind::Interrupted && !check.fail.empty() &&
      Regex(check.fail).found_in(log)) {
    return failed_sample(Outcome::Inaccurate, matching_line(check.fail, log), log);
  }
  // With no patterns, the exit status is the checker's only way to say no.
  const bool says_no = check.fail.empty() && check.pass.empty() &&
                       exit.kind == Exit::Kind::Exited &&
                       !contains(log, "Traceback (most recent call last)") && !diagnose(log);
  if (!exit.ok())
    return says_no ? failed_sample(Outcome::Inaccurate, "the check " + exit.description, log)
                   : failed_sample("the check", exit, log);
  if (check.pass.empty()) return {};
  if (Regex(check.pass).found_in(log)) return {.message = matching_line(check.pass, log)};
  return failed_sample(check.fail.empty() ? Outcome::Inaccurate : Outcome::Error,
                       fmt::format("the check exited with 0 but did not print '{}'", check.pass),
                       log);
}

}  // namespace kernelgate
