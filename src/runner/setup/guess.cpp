#include "runner/setup/guess.h"

#include <fmt/format.h>

#include <algorithm>

#include "runner/gpu/diagnosis.h"
#include "util/enum_names.h"
#include "util/parsing/numbers.h"
#include "util/parsing/regex.h"
#include "util/secrets.h"
#include "util/text.h"
#include "util/unicode.h"

namespace kernelgate {
namespace {

constexpr std::string_view kFigure = R"((\d[\d,]*\.?\d*(?:[eE][-+]?\d+)?))";
constexpr size_t kMostGuessed = 8;

/// The unit is part of the pattern, so that MB/s on one side is not compared with GB/s on the
/// other.
std::optional<Metric> metric_from(const std::string& label, const std::string& separator,
                                  const std::string& unit) {
  static const Regex kRateWord(R"((?i)\A(rate|throughput)\z)");
  static const Regex kTime(R"(\A([nuµμm]s|s|secs?|seconds)(/|\z))");
  auto better = direction_of(unit);
  if (better == Better::Lower && !kTime.found_in(unit)) return std::nullopt;
  const std::string known_unit = better ? unit : "";
  if (!better && kRateWord.found_in(label) && !separator.empty()) better = Better::Higher;
  if (!better) return std::nullopt;
  const std::string before = label.empty() ? "" : regex_quote(label) + separator + " *";
  return Metric{
      lowercase(label.empty() ? unit : label), known_unit, *better,
      fmt::format("{}{}{}", before, kFigure, known_unit.empty() ? "" : " *" + regex_quote(unit))};
}

void add_metrics_of(std::string_view line, std::vector<Metric>& found) {
  static const Regex kReading(fmt::format(
      R"((?:([A-Za-z][A-Za-z_ -]*?)( *[:=])? *)?\b{} *([A-Za-zµμ]+(?:/[A-Za-z]+)?)?(.*))",
      kFigure));
  for (auto parts = kReading.captures(line); !parts.empty();
       parts = kReading.captures(std::string(parts[4]))) {
    auto metric = parse_number(parts[2]).value_or(0) > 0 ? metric_from(parts[0], parts[1], parts[3])
                                                         : std::nullopt;
    if (!metric || std::ranges::count(found, metric->regex, &Metric::regex) > 0) continue;
    if (std::ranges::count(found, metric->name, &Metric::name) > 0)
      metric->name += fmt::format(" {}", found.size());
    found.push_back(std::move(*metric));
  }
}

}  // namespace

std::vector<Metric> guess_metrics(std::string_view log) {
  constexpr size_t kLastLines = 200;
  constexpr size_t kLongestLine = 500;
  const std::string own = without_profiler_lines(log);
  std::vector<std::string_view> lines;
  for (std::string_view rest = trim(own); !rest.empty() && lines.size() < kLastLines;) {
    const std::string_view line = rest.substr(rest.rfind('\n') + 1);
    if (line.size() <= kLongestLine && !contains(line, "_verbose,")) lines.push_back(line);
    rest.remove_suffix(std::min(rest.size(), line.size() + 1));
  }
  std::ranges::reverse(lines);
  std::vector<Metric> found;
  for (const auto line : lines) add_metrics_of(masked(std::string(line)), found);
  // A pattern is stored, so it must match a secret without holding it.
  for (Metric& metric : found)
    metric.regex = replace_all(metric.regex, regex_quote("***"), R"(\S+)");
  if (std::ranges::count(found, Better::Higher, &Metric::better) > 0)
    std::erase_if(found, [](const Metric& metric) { return metric.better == Better::Lower; });
  if (found.empty()) return {{"time", "s", Better::Lower}};
  found.erase(found.begin(),
              found.end() - static_cast<ptrdiff_t>(std::min(found.size(), kMostGuessed)));
  if (found.size() == 1) found[0].name = "rate";
  return found;
}

std::string describe_guess(const std::vector<Metric>& metrics) {
  std::vector<std::string> parts;
  for (const Metric& metric : metrics) {
    if (metric.regex.empty())
      return "the command's duration, since the command prints no rate or time";
    const std::string line =
        replace_all(replace_all(replace_all(metric.regex, kFigure, "N"), " *", " "), "\\", "");
    parts.push_back(fmt::format("`{}` ({} is better)", printable(line), name_of(metric.better)));
  }
  return join(parts, ", ");
}

}  // namespace kernelgate
