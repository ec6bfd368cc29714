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
  constexpr double kLargeFactor = 1.9995;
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

/// "ms" as 0.001 "s", and "MiB" as 1,048,576 "B".
std::pair<double, std::string> without_prefix(std::string_view unit) {
  static const Regex kTime(R"(\A([nuµμm]|nano|micro|milli)?(?:s|secs?|seconds?)\z)");
  static const Regex kAmount(
      R"(\A([kKMGTP]?)(i?)(B|bytes?|(?i:flops?|ops?|items?|elem|tok(?:ens)?))\z)");
  static const std::map<std::string, double> kFractions{
      {"", 1}, {"n", 1e-9}, {"nano", 1e-9}, {"m", 1e-3}, {"milli", 1e-3}};
  if (const auto parts = kTime.captures(unit); !parts.empty())
    return {kFractions.contains(parts[0]) ? kFractions.at(parts[0]) : 1e-6, "s"};
  if (unit.starts_with("min")) return {60, "s"};
  const auto parts = kAmount.captures(unit);
  if (parts.empty()) return {1, lowercase(unit)};
  const size_t power =
      parts[0].empty() ? 0 : std::string_view("kmgtp").find(lowercase(parts[0])) + 1;
  const bool is_size = parts[2] == "B" || parts[2].starts_with("byte");
  return {std::pow(parts[1].empty() ? 1000 : 1024, power),
          is_size ? "B" : lowercase(parts[2].substr(0, 2))};
}

}  // namespace

std::optional<double> unit_factor(const std::string& from, const std::string& to) {
  if (from == to) return 1;
  const auto in_base_units = [](const std::string& unit) {
    const size_t cut = unit.find('/');
    auto [factor, base] = without_prefix(trim(std::string_view(unit).substr(0, cut)));
    if (cut == std::string::npos) return std::pair(factor, base == "fl" ? "fl/s" : base);
    const auto [divisor, per] = without_prefix(trim(std::string_view(unit).substr(cut + 1)));
    return std::pair(factor / divisor, base + "/" + per);
  };
  const auto one = in_base_units(from);
  const auto other = in_base_units(to);
  return one.second == other.second ? std::optional(one.first / other.first) : std::nullopt;
}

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
  if (metric.name == kGeomean && !has_unit) return Measure::Time;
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
