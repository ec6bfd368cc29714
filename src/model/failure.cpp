#include "model/failure.h"

#include <ranges>

#include "util/parsing/regex.h"
#include "util/text.h"
#include "util/unicode.h"

namespace kernelgate {
namespace {

constexpr size_t kLongestLine = 400;

std::string without_details(std::string_view line) {
  static const std::vector<std::pair<Regex, const char*>> kDetails{
      {Regex(R"((^|[\s'"`(\[<=:])[\w.~+-]*/[^\s'"`:,()\[\]>]+)"), "\\1PATH"},
      {Regex(R"((?i)\b(0x[0-9a-f]+|[0-9a-f-]{12,})\b)"), "N"},
      {Regex(R"(\btmp(\.?[A-Za-z0-9]{6,}|[a-z0-9_]{8})\b)"), "PATH"},
      // An error's number is glued to its word, so that the patterns below leave it alone.
      {Regex(R"((?i)\b(error|errno|code|status|signal)[ :=]+-?(\d+)\b($|[^.]|\.\D))"),
       R"(\1_\2\3)"},
      {Regex(R"((?i)(pid|process|thread|worker|rank|task|line|port|step|iteration)\W{0,2}\d+)"),
       "\\1 N"},
      {Regex(R"(\b[\d.]+ ?([mµun]?s|[KMG]i?B)\b|\b\d+([.:]\d+)+(e[-+]?\d+)?|\b[A-Z]?\d{3,}\b)"),
       "N"},
      {Regex(R"((:|\[|==) ?\d+(:|\]|==))"), "\\1N\\2"},
      {Regex(R"((?i)\b(error|errno|code|status|signal)_(\d+))"), "\\1 \\2"},
      {Regex(R"(\s+)"), " "},
  };
  std::string text = printable(trim(line));
  for (const auto& [detail, replacement] : kDetails) text = detail.replace_all(text, replacement);
  return shorten(text, kLongestLine);
}

/// What launchers, build tools and profilers print after any failure of the program inside them.
bool is_boilerplate(std::string_view line) {
  static const Regex kBoilerplate(
      R"(^\W*$|^(srun|slurmstepd|mpirun|make(\[\d+\])?|ninja): |CalledProcessError|ChildFailedError)"
      R"(| FAILED$|^(Failures|Root Cause .*):$|NO_OTHER_FAILURES|torch[./]distributed[./]elastic)"
      R"(|^ +(time|host|rank|exitcode|error_file|traceback) *:|See root cause above)"
      R"(|^(Aborted|Segmentation fault)( \(core dumped\))?$|^[EWI]\d{8} \S+ +\d+ \w+\.cpp:\d+\])");
  return kBoilerplate.found_in(line);
}

struct LogEnd {
  std::string_view error;      ///< The last line that looks like an error, or empty.
  std::string_view last_line;  ///< The last line after the error, or empty.
};

LogEnd end_of(std::string_view log) {
  constexpr size_t kSearched = size_t{64} << 10U;
  static const Regex kError(
      R"((?i)error|exception|assert|fatal|abort|fail|fault|panic|cannot|can't|unable|no such)"
      R"(|not found|denied|invalid|unknown|out of|what\(\))");
  std::string_view last_line;
  const auto lines = split(log.substr(log.size() - std::min(log.size(), kSearched)), '\n');
  for (const std::string_view line : std::views::reverse(lines)) {
    if (is_boilerplate(line)) continue;
    if (kError.found_in(line)) return {line, last_line};
    if (last_line.empty()) last_line = line;
  }
  return {"", last_line};
}

}  // namespace

std::string failure_cause(std::string_view message, std::string_view log) {
  static const Regex kNumber(R"(\d+)");
  const auto [error, last_line] = end_of(log);
  std::string cause = without_details(message);
  if (!error.empty()) cause += ": " + without_details(error);
  // An error in unusual words is still told apart by the last line, which may also be progress.
  if (!last_line.empty()) cause += "; " + kNumber.replace_all(without_details(last_line), "N");
  return cause;
}

std::string last_error(std::string_view log) {
  const auto [error, last_line] = end_of(log);
  return shorten(printable(trim(error.empty() ? last_line : error)), kLongestLine);
}

std::string cause_of(const Sample& failure) {
  return failure.cause.empty() ? failure_cause(failure.message, failure.log_tail) : failure.cause;
}

void Tally::add(const Sample& sample) {
  ++(sample.ok() ? worked : failed);
  if (sample.ok() && failed > 0) return;
  last = {.outcome = sample.outcome,
          .message = sample.message,
          .log_tail = sample.log_tail,
          .cause = sample.cause,
          .suspect = sample.suspect};
}

}  // namespace kernelgate
