#include "model/row_keys.h"

#include <fmt/format.h>

#include "util/parsing/numbers.h"
#include "util/parsing/regex.h"
#include "util/text.h"

namespace kernelgate {

std::vector<std::pair<std::string, std::string>> row_keys(std::string_view name) {
  static const Regex kKey(R"((?:\A|[\s,;]+)([^\s=,;]+)=)");
  static const Regex kArguments(R"(\A(.+?)(?:\[(.*)\]|/([^.]*))\z)");
  std::vector<std::pair<std::string, std::string>> keys{{std::string(kRowKind), ""}};
  const char* start = name.data();
  kKey.each_match(name, [&](auto parts) {
    keys.back().second.assign(start, parts[0].data());
    keys.emplace_back(parts[1], "");
    start = parts[0].data() + parts[0].size();
  });
  keys.back().second.assign(start, name.data() + name.size());
  const auto parts = keys.size() == 1 ? kArguments.captures(name) : std::vector<std::string>{};
  if (parts.empty()) return keys;
  keys[0].second = parts[0];
  for (const std::string_view argument :
       parts[1].empty() ? split(parts[2], '/') : split(parts[1], '-')) {
    const size_t colon = argument.find(':');
    keys.emplace_back(colon == std::string::npos ? fmt::format("argument {}", keys.size())
                                                 : std::string(argument.substr(0, colon)),
                      argument.substr(colon + 1));
  }
  return keys;
}

std::vector<const MetricResult*> compared_rows(const WorkloadResult& workload) {
  std::vector<const MetricResult*> rows;
  for (const MetricResult& metric : workload.metrics) {
    if (metric.change && metric.is_reported()) rows.push_back(&metric);
  }
  return rows;
}

std::vector<SweptKey> swept_keys(std::span<const MetricResult* const> rows) {
  std::vector<std::string> order;
  std::map<std::string, std::map<std::string, std::vector<const MetricResult*>>> index;
  for (const MetricResult* row : rows) {
    for (const auto& [key, value] : row_keys(row->name)) {
      if (!index.contains(key)) order.push_back(key);
      index[key][value].push_back(row);
    }
  }
  std::vector<SweptKey> keys;
  for (const std::string& key : order) {
    if (index[key].size() < 2) continue;
    SweptKey& swept = keys.emplace_back(SweptKey{key});
    std::multimap<double, KeyValue> sorted;
    for (auto& [value, members] : index[key]) {
      const auto number = parse_number(value);
      swept.is_numeric = swept.is_numeric && number;
      sorted.emplace(number.value_or(INFINITY), KeyValue{value, std::move(members)});
    }
    for (auto& [number, value] : sorted) swept.values.push_back(std::move(value));
  }
  return keys;
}

}  // namespace kernelgate
