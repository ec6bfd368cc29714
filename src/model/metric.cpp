#include "model/metric.h"

#include "util/regex.h"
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

std::optional<Better> direction_in_pattern(const std::string& pattern) {
  static const Regex kUnit(R"(\)(?: |\\s)?[*+?]?([\pL/]+)(?:\\b|\$)?\z)");
  if (const auto better = direction_of(kUnit.last_capture(pattern).value_or(""))) return better;
  return contains(lowercase(pattern.substr(0, pattern.find('('))), "latency")
             ? std::optional(Better::Lower)
             : std::nullopt;
}

}  // namespace kernelgate
