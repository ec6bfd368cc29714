#include "capture/results/labelled.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "util/parsing/numbers.h"
#include "util/parsing/regex.h"
#include "util/secrets.h"
#include "util/text.h"
#include "util/unicode.h"

namespace kernelgate {
namespace {

constexpr std::string_view kNumberPattern = R"((\d[\d,]*\.?\d*(?:[eE][-+]?\d+)?))";
constexpr std::string_view kAnyTimeUnit = R"((?:[nuµμm]?s|secs?|seconds)\b)";
constexpr std::string_view kAnyBandwidthUnit = R"([kKMGT]?i?B/s)";
constexpr std::string_view kDeviationPattern = R"((?: *(?:±|\+/-) *[\d.]+)?)";
constexpr size_t kMostLabelledMetrics = 8;

struct LabelledFigure {
  size_t start = 0;  ///< Where the number stands in its line.
  size_t end = 0;    ///< Past its unit.
  std::string label;
  double value = 0;
  Metric metric;
};

bool is_chatter(std::string_view line) {
  constexpr size_t kLongestLine = 500;
  static const Regex kChatter(R"(%\||\d/\d+ \[|_verbose,|(?i:\b(eta|mhz|ghz)\b))");
  return line.size() > kLongestLine || kChatter.found_in(line);
}

/// Whether the words before a figure speak of getting ready, and not of the work.
bool is_banner(std::string_view words) {
  static const Regex kBanner(
      R"((?i)\b(wait\w*|time ?out|up (to|in)|within|retry\w*|sleep\w*|every|interval|limit|deadline|remaining|)"
      R"((down)?load(ed|ing)?|start(ed|ing|up)|ready|init\w*|warm\w*|compil(ed|ing|ation|e time)|finished in|passed in)(\b|_))");
  return !contains(words.substr(0, words.find_last_not_of("=: ")), "=") && kBanner.found_in(words);
}

/// A unit's pattern also matches the units that can be converted to it.
std::string unit_pattern(const std::string& unit) {
  if (unit_factor(unit, "s")) return std::string(kAnyTimeUnit);
  return unit_factor(unit, "B/s") ? std::string(kAnyBandwidthUnit) : regex_quote(unit);
}

std::optional<Metric> metric_from(const std::string& label, const std::string& unit_before,
                                  const std::string& separator, const std::string& unit_after) {
  static const Regex kUnitInLabel(R"(_([num]s)\z)");
  static const Regex kRateWord(R"((?i)(\b|_)(throughput|speed)\z|\Arate\z)");
  const std::string inner(
      unit_before.empty() ? "" : trim(unit_before).substr(1, trim(unit_before).size() - 2));
  const bool is_after = direction_of(unit_after).has_value();
  std::string unit = is_after ? unit_after : inner;
  if (unit.empty() && !separator.empty()) unit = kUnitInLabel.last_capture(label).value_or("");
  auto better = direction_of(unit);
  if (!better) unit.clear();
  if (!better && kRateWord.found_in(label) && !separator.empty()) better = Better::Higher;
  if (!better || (!unit.empty() && measure_of({"", unit, *better}) == Measure::Other))
    return std::nullopt;
  const std::string before =
      label.empty() ? "" : R"(\b)" + regex_quote(label + unit_before) + separator + " *";
  return Metric{
      lowercase(label.empty() ? unit : label), unit, *better,
      fmt::format("{}{}{}", before, kNumberPattern,
                  is_after ? std::string(kDeviationPattern) + " *" + unit_pattern(unit) : "")};
}

std::string without_deviations(std::string_view line) {
  static const Regex kDeviation(R"( *(?:±|\+/-) *[\d.]+%?)");
  return kDeviation.replace_all(line, "");
}

std::vector<LabelledFigure> figures_of(std::string_view line) {
  static const Regex kReading(fmt::format(
      R"((?:\b([A-Za-z](?:[A-Za-z_ -]*?[A-Za-z]|(?:[A-Za-z_ -]|\B\d)*?\w)??)( ?[(\[][^()\[\]\d]+[)\]])?( *[:=])? *)?\b{}(?: *([A-Za-zµμ]+(?:/[A-Za-z]+)?)\b)?)",
      kNumberPattern));
  std::vector<LabelledFigure> figures;
  for (std::string_view rest = is_chatter(line) ? "" : line;
       const auto match = kReading.find(rest);) {
    const auto parts = kReading.captures(*match);
    if (parts.empty()) break;
    const auto metric = metric_from(parts[0], parts[1], parts[2], parts[4]);
    const auto end = static_cast<size_t>(match->data() + match->size() - line.data());
    const size_t start = line.rfind(parts[3], end - parts[4].size() - parts[3].size());
    const double value =
        parse_number(parts[3].substr(0, parts[3].find_last_not_of(",.") + 1)).value_or(0);
    const size_t from = figures.empty() ? 0 : figures.back().end;
    if (metric && value > 0 && !is_banner(line.substr(from, start - from)))
      figures.push_back({start, end, parts[0], value, *metric});
    // A word that is no unit may be the next label.
    rest = line.substr(direction_of(parts[4]) ? end : start + parts[3].size());
  }
  return figures;
}

}  // namespace

std::vector<Metric> labelled_metrics(const ResultText& text) {
  constexpr size_t kLastLines = 200;
  std::vector<Metric> found;
  for (const auto line : std::span(text.lines()).last(std::min(kLastLines, text.lines().size()))) {
    const std::string safe = masked(without_deviations(line));
    for (LabelledFigure& figure : figures_of(safe)) {
      Metric& metric = figure.metric;
      if (std::ranges::count(found, metric.regex, &Metric::regex) > 0) continue;
      if (std::ranges::count(found, metric.name, &Metric::name) > 0)
        metric.name += fmt::format(" {}", found.size());
      found.push_back(std::move(metric));
    }
  }
  if (std::ranges::count(found, Better::Higher, &Metric::better) > 0)
    std::erase_if(found, [](const Metric& metric) { return metric.better == Better::Lower; });
  if (found.size() == 1) found[0].name = "rate";
  return found.size() > 2 * kMostLabelledMetrics ? std::vector<Metric>{} : found;
}

std::string sample_line(const Metric& metric) {
  std::string line =
      replace_all(replace_all(metric.regex, kNumberPattern, "N"), kDeviationPattern, "");
  for (const std::string_view units : {kAnyTimeUnit, kAnyBandwidthUnit})
    line = replace_all(line, units, metric.unit);
  return printable(replace_all(replace_all(replace_all(line, R"(\b)", ""), " *", " "), "\\", ""));
}

Rows labelled_rows(const ResultText& text) {
  // A counter or a clock names no case.
  static const Regex kProgress(
      R"((?i)\b(step|iter|iteration|epoch|run|trial|round|rep|pass|loss)\W*\d|\d:\d\d:\d|\d\.\d{3})");
  static const Regex kCase(R"(\d)");
  static const Regex kGaps(R"(\s+)");
  Rows rows;
  std::set<std::string> cases;
  for (const auto printed : text.lines()) {
    const std::string bare = without_deviations(printed);
    const std::string_view line = bare;
    const auto figures = figures_of(line);
    if (figures.empty()) continue;
    const std::string_view before = trim(line.substr(0, figures[0].start));
    const std::string name =
        kGaps.replace_all(trim(before.substr(0, before.find_last_not_of(":=,| ") + 1)), " ");
    if (name.empty() || kProgress.found_in(name)) continue;
    cases.insert(name);
    for (const LabelledFigure& figure : figures) {
      const std::string label = &figure == figures.data() ? "" : figure.metric.name + " ";
      rows.push_back(
          row_with({label + name, figure.metric.unit, figure.metric.better}, figure.value));
    }
  }
  // Numbers in names take several lines to tell from chance, and "M=16" takes only one.
  constexpr int kEnoughSigns = 3;
  int signs = 0;
  for (const std::string& name : cases)
    signs += contains(name, "=") ? kEnoughSigns : kCase.found_in(name) ? 1 : 0;
  return signs < kEnoughSigns && cases.size() <= kMostLabelledMetrics ? Rows{} : rows;
}

}  // namespace kernelgate
