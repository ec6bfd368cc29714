#include "runner/output/results.h"

#include <ranges>

#include "model/failure.h"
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
  const std::string_view match = trim(Regex(pattern).find(log).value_or(""));
  if (match.empty()) return fmt::format("the check's output matches '{}'", pattern);
  const auto place = static_cast<size_t>(match.data() - log.data());
  const size_t start = log.rfind('\n', place) + 1;
  return shorten(printable(trim(log.substr(start, log.find('\n', place) - start))), kLongestQuote);
}

}  // namespace

Sample failed_sample(Outcome outcome, std::string message, std::string_view log, Suspect suspect) {
  static const Regex kMissing(
      "(?i)No such file|FileNotFoundError|ModuleNotFoundError|: (command )?not found|could not "
      "start");
  Sample sample{.outcome = outcome,
                .message = std::move(message),
                .log_tail = last_lines(log, kTailLines),
                .suspect = suspect};
  sample.cause = failure_cause(sample.message, log);
  if (outcome != Outcome::Error) return sample;
  if (kMissing.found_in(sample.cause)) sample.suspect = Suspect::Setup;
  const auto known = diagnose(log);
  if (known && known->runner_at_fault) {
    suspect_runner(sample, known->remedy);
  } else if (known) {
    sample.message += fmt::format(". {}", known->remedy);
  }
  return sample;
}

Sample failed_sample(std::string_view what, const Exit& exit, std::string_view log) {
  Sample sample =
      failed_sample(exit.kind == Exit::Kind::Interrupted ? Outcome::Interrupted : Outcome::Error,
                    fmt::format("{} {}", what, exit.description), log);
  if (const auto remedy = exit.kind == Exit::Kind::TimedOut ? diagnose_hang(log) : std::nullopt)
    sample.message += fmt::format(". {}", *remedy);
  return sample;
}

void suspect_runner(Sample& failure, std::string_view remedy) {
  failure.outcome = Outcome::Unavailable;
  failure.suspect = Suspect::Runner;
  failure.message += fmt::format(". {}", remedy);
}

void note_missing_input(Sample& failure, const fs::path& checkout) {
  static const Regex kPath(R"((?:^|[\s'"`=])(/[^\s'"`:,]+))");
  if (failure.suspect != Suspect::Setup) return;
  const auto lines = split(failure.log_tail, '\n');
  const auto line = std::ranges::find_if(std::views::reverse(lines), [](std::string_view text) {
    return contains(text, "No such file") || contains(text, "FileNotFoundError");
  });
  const fs::path path = line == lines.rend() ? "" : kPath.last_capture(*line).value_or("");
  std::error_code ignored;
  if (path.empty() || fs::exists(path, ignored) ||
      *path.lexically_relative(checkout).begin() != "..")
    return;
  suspect_runner(failure,
                 fmt::format("This runner lacks {}, which is outside the checkout", path.string()));
}

fs::path results_file(const Workload& workload, const StringMap& values) {
  if (workload.prints_results()) return fs::path(values.at("scratch")) / kStandardOutput;
  return fs::path(values.at("root")) / expand(workload.results, values);
}

MetricReading read_metric(const Metric& metric, std::string_view log, const Exit& exit,
                          const std::optional<JsonDocument>& results) {
  static const Regex kUnit(R"(\A(?:\x1b\[[\d;]*m| |(?:±|\+/-) *[\d.]+)*([\pL/]+))");
  if (results && !metric.pointer.empty()) {
    const auto value = results->number(metric.pointer);
    if (!value) throw Error("{}: the results have no number at {}", metric.name, metric.pointer);
    return {*value};
  }
  if (metric.regex.empty()) return {exit.seconds};
  std::string_view text;
  size_t matches = 0;
  Regex(metric.regex).each_match(log, [&](auto parts) {
    text = parts[1];
    ++matches;
  });
  if (matches == 0)
    throw Error("{}: the pattern '{}' matches nothing in the output", metric.name, metric.regex);
  const auto value = parse_number(without_colours(text));
  if (!value)
    throw Error("{}: '{}' is not a number", metric.name, shorten(printable(text), kLongestQuote));
  const auto after =
      kUnit.captures(log.substr(static_cast<size_t>(text.data() + text.size() - log.data()), 64));
  const std::string unit = after.empty() || !direction_of(after[0]) ? "" : after[0];
  if (const auto factor = unit_factor(unit, metric.unit)) return {*value * *factor, "", matches};
  return {*value, unit, matches};
}

Sample accuracy_sample(const AccuracyCheck& check, const Exit& exit, std::string_view log) {
  if (exit.kind != Exit::Kind::Interrupted && !check.fail.empty() &&
      Regex(check.fail).found_in(log)) {
    Sample wrong = failed_sample(Outcome::Inaccurate, matching_line(check.fail, log), log);
    wrong.suspect.reset();
    return wrong;
  }
  // With no patterns, the exit status is the checker's only way to say no.
  const bool says_no = check.fail.empty() && check.pass.empty() &&
                       exit.kind == Exit::Kind::Exited &&
                       !contains(log, "Traceback (most recent call last)") && !diagnose(log);
  if (!exit.ok()) {
    Sample crash = failed_sample("the check", exit, log);
    if (says_no && crash.suspect == Suspect::Workload) crash.outcome = Outcome::Inaccurate;
    return crash;
  }
  if (check.pass.empty()) return {};
  if (Regex(check.pass).found_in(log)) return {.message = matching_line(check.pass, log)};
  return failed_sample(check.fail.empty() ? Outcome::Inaccurate : Outcome::Error,
                       fmt::format("the check exited with 0 but did not print '{}'", check.pass),
                       log);
}

}  // namespace kernelgate
