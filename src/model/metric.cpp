#include "model/metric.h"

#include "util/parsing/regex.h"
#include "util/text.h"

namespace kernelgate {

std::optional<Better> direction_of(std::string_view unit) {
  static const std::string kTime = "([nuµμm]?s(ecs?)?|(nano|micro|milli)?seconds?|min(utes?)?|h)";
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
