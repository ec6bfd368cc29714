#include "model/metric.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "util/parsing/numbers.h"
#include "util/parsing/regex.h"
#include "util/text.h"

namespace kernelgate {
namespace {

std::string time_units() {
  return "([nuµμm]?s(ecs?)?|(nano|micro|milli)?seconds?|min(utes?)?|h)";
}

/// The size of a change, and the word for its direction.
std::pair<std::string, std::string> worded(double speed_change, const Metric& metric) {
  constexpr double kLargeFactor = 2;
  const Measure measure = measure_of(metric);
  const double factor = std::max(1 + speed_change, 1 / (1 + speed_change));
  // A rate keeps the percentage that its own column shows.
  const std::string size =
      measure != Measure::Rate && factor >= kLargeFactor
          ? format_count(factor) + "×"
          : format_percent(std::abs(change_of_figure(speed_change, metric.better)));
  if (measure == Measure::Other) return {size, speed_change < 0 ? "worse" : "better"};
  return {size, speed_change < 0 ? "slower" : "faster"};
}

}  // namespace

std::string metric_subject(const std::string& name) {
  static const Regex kPlain(R"(\A\w+\z)");
  return kPlain.found_in(name) ? metric_label(name) : backticked(name);
}

Measure measure_of(const Metric& metric) {
  static const Regex kRateName(
      R"((?i)\Arate\z|throughput|bandwidth|per.sec|flops|(_|\b)[tqrf]ps\b)");
  static const Regex kTimeName(
      R"((?i)\Arate\z|time|latency|duration|ttft|tpot|itl|e2el|_[num]?s\z)");
  static const Regex kTimeUnit(R"((?i)\A()" + time_units() + R"(|cycles)\s*(\z|/|per ))");
  const bool has_unit = direction_of(metric.unit).has_value();
  if (metric.better == Better::Higher)
    return (has_unit ? direction_of(metric.unit) == Better::Higher
                     : kRateName.found_in(metric.name))
               ? Measure::Rate
               : Measure::Other;
  return (has_unit ? kTimeUnit.found_in(trim(metric.unit)) : kTimeName.found_in(metric.name))
             ? Measure::Time
             : Measure::Other;
}

double change_of_figure(double speed_change, Better better) {
  return better == Better::Higher ? speed_change : 1 / (1 + speed_change) - 1;
}

std::string change_phrase(double speed_change, const Metric& metric) {
  const auto [size, word] = worded(speed_change, metric);
  return size == "0%" ? "unchanged" : size + " " + word;
}

std::string range_phrase(double one, double other, const Metric& metric) {
  if (one * other <= 0 ? one < other : std::abs(one) > std::abs(other)) std::swap(one, other);
  const auto [first, first_word] = worded(one, metric);
  const auto [last, word] = worded(other, metric);
  if (first == last && (first_word == word || first == "0%")) return change_phrase(other, metric);
  const bool is_one_way = first_word == word || first == "0%";
  return fmt::format("{} to {} {}", is_one_way ? first : first + " " + first_word, last, word);
}

std::optional<Better> direction_of(std::string_view unit) {
  static const std::string kTime = time_units();
  static const Regex kRate(R"((?i)((/|\bper )\s*)" + kTime +
                           R"(|\A[kmgtp]?(flops|ops|fps|qps|rps|tps|hz))\z)");
  static const Regex kCost(R"((?i)\A()" + kTime +
                           R"(|cycles|[kmg]?i?b|bytes?|allocs)\s*(\z|/|per ))");
  if (kRate.found_in(trim(unit))) return Better::Higher;
  if (kCost.found_in(trim(unit))) return Better::Lower;
  return std::nullopt;
}

std::pair<double, std::string> in_seconds(const std::string& unit) {
  for (const auto& [prefix, scale] :
       {std::pair("n", 1e-9), {"u", 1e-6}, {"µ", 1e-6}, {"μ", 1e-6}, {"m", 1e-3}}) {
    const std::string rest =
        unit.starts_with(prefix) ? unit.substr(std::string_view(prefix).size()) : "";
    if (rest == "s" || rest.starts_with("s/")) return {scale, rest};
  }
  return {1, unit};
}

std::optional<Better> direction_in_pattern(const std::string& pattern) {
  static const Regex kUnit(R"(\)(?: |\\s)?[*+?]?([\pL/]+)(?:\\b|\$)?\z)");
  if (const auto better = direction_of(kUnit.last_capture(pattern).value_or(""))) return better;
  return contains(lowercase(pattern.substr(0, pattern.find('('))), "latency")
             ? std::optional(Better::Lower)
             : std::nullopt;
}

}  // namespace kernelgate
