// `vllm bench serve`, `latency` and `throughput`, and SGLang's bench_serving, as JSON and as they
// print their results.

#include <fmt/format.h>

#include <algorithm>

#include "capture/results/tools.h"
#include "util/parsing/numbers.h"
#include "util/parsing/regex.h"
#include "util/text.h"
#include "util/unicode.h"

namespace kernelgate {
namespace {

/// Each printed result, with its lines under the names that the JSON has for them.
std::vector<StringMap> printed_servings(const ResultText& text) {
  static const Regex kLine(R"(\A(\w[^:]*?):\s+(\S.*?)\s*\z)");
  static const StringMap kNames{{"successful_requests", "completed"},
                                {"failed_requests", "failed"},
                                {"output_token_throughput_tok_s", "output_throughput"},
                                {"request_throughput_req_s", "request_throughput"},
                                {"maximum_request_concurrency", "max_concurrency"},
                                {"max_request_concurrency", "max_concurrency"},
                                {"request_rate_configured_rps", "request_rate"},
                                {"traffic_request_rate", "request_rate"}};
  std::vector<StringMap> results;
  bool is_open = false;
  for (const auto line : text.lines()) {
    if (line.starts_with("=====")) is_open = false;
    if (contains(line, "= Serving Benchmark Result =")) {
      results.emplace_back();
      is_open = true;
    }
    const auto parts = is_open ? kLine.captures(line) : std::vector<std::string>{};
    if (parts.empty()) continue;
    const auto label = words(parts[0]);
    const std::string name = lowercase(join({label.begin(), label.end()}, "_"));
    results.back()[value_in(kNames, name, name)] = parts[1];
  }
  return results;
}

std::vector<StringMap> saved_servings(const ResultText& text) {
  std::vector<StringMap> results;
  for (const JsonDocument& object : text.objects()) {
    if (!object.has("/completed")) continue;
    const auto fields = flat_fields(object);
    StringMap& result = results.emplace_back(fields.begin(), fields.end());
    const auto errors = object.items("/errors");
    if (!errors.empty() && !result.contains("failed"))
      result["failed"] = std::to_string(std::ranges::count_if(
          errors, [](const JsonDocument& error) { return !error.text("").empty(); }));
  }
  return results;
}

const std::vector<std::string>& serving_settings() {
  static const std::vector<std::string> kSettings{
      "model_id",     "backend",          "dataset_name",      "max_concurrency",
      "request_rate", "random_input_len", "random_output_len", "num_prompts"};
  return kSettings;
}

void add_serving(Rows& rows, const StringMap& result) {
  const auto number = [&](const std::string& field) {
    return parse_number(value_in(result, field));
  };
  const double completed = number("completed").value_or(0);
  const auto failed = number("failed")        ? number("failed")
                      : number("num_prompts") ? std::optional(*number("num_prompts") - completed)
                                              : std::nullopt;
  StringMap settings{failed ? std::pair("num_prompts", fmt::format("{}", completed + *failed))
                            : std::pair(kCompleted, fmt::format("{}", completed))};
  for (const std::string& key : serving_settings()) {
    if (result.contains(key) && !result.at(key).empty())
      settings.emplace(key, number(key) ? fmt::format("{}", *number(key)) : result.at(key));
  }
  const auto add = [&](const std::string& name, const std::string& unit,
                       std::optional<double> value) {
    ResultRow& row =
        rows.emplace_back(row_with({.name = name,
                                    .unit = unit,
                                    .better = direction_of(unit).value_or(Better::Lower),
                                    .settings = settings},
                                   value));
    if (failed > 0 || completed == 0)
      row.loss = {true, fmt::format("is void, because {} of {} requests failed", failed.value_or(0),
                                    completed + failed.value_or(0))};
  };
  // A model that embeds has no output tokens, and one token has no time between tokens.
  if (number("output_throughput") > 0)
    add("output throughput", "tokens/s", number("output_throughput"));
  else
    add("request throughput", "requests/s", number("request_throughput"));
  for (const char* statistic : {"median", "P99"}) {
    for (const auto& [field, name] : {std::pair("ttft", "TTFT"),
                                      {"tpot", "TPOT"},
                                      {"itl", "ITL"},
                                      {"e2el", "E2E latency"},
                                      {"e2e_latency", "E2E latency"}}) {
      if (const auto value = number(fmt::format("{}_{}_ms", lowercase(statistic), field));
          value > 0)
        add(fmt::format("{} {}", statistic, name), "ms", value);
    }
  }
}

Rows read_serving(const ResultText& text) {
  auto results = printed_servings(text);
  if (results.empty()) results = saved_servings(text);
  Rows rows;
  for (const StringMap& result : results) add_serving(rows, result);
  name_by_settings(rows, serving_settings());
  return rows;
}

Rows read_vllm_offline(const ResultText& text) {
  static const Regex kPrinted(
      R"(^(?:Avg latency: (\S+) seconds|Throughput: \S+ requests/s, (\S+) (?:total )?tokens/s))");
  const Metric latency{"average latency", "s", Better::Lower};
  Metric throughput{"throughput", "tokens/s", Better::Higher};
  Rows rows;
  kPrinted.each_match(text.text(), [&](auto parts) {
    rows.push_back(parts[1].empty() ? row_with(throughput, parse_number(parts[2]))
                                    : row_with(latency, parse_number(parts[1])));
  });
  if (!rows.empty()) return rows;
  for (const JsonDocument& object : text.objects()) {
    throughput.settings["num_requests"] = object.spelling("/num_requests");
    if (object.has("/avg_latency"))
      rows.push_back(row_with(latency, object.number("/avg_latency")));
    if (object.has("/tokens_per_second"))
      rows.push_back(row_with(throughput, object.number("/tokens_per_second")));
  }
  return rows;
}

}  // namespace

KnownTool serving_benchmark() {
  return {
      "a serving benchmark's results",
      R"re(= Serving Benchmark Result =|"completed"\s*:(?s:.*)"(request|output)_throughput"\s*:|)re"
      R"re("output_throughput"\s*:(?s:.*)"completed"\s*:)re",
      read_serving};
}

KnownTool vllm_offline_benchmark() {
  return {
      "vLLM's latency or throughput",
      R"(^Avg latency: \S+ seconds\s+\d+% percentile|^Throughput: \S+ requests/s, \S+ (total )?tokens/s|)"
      R"re("avg_latency"\s*:[^{]*"latencies"|"total_num_tokens"\s*:[^{]*"tokens_per_second")re",
      read_vllm_offline};
}

}  // namespace kernelgate
