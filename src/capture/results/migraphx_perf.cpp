// The report of `migraphx-driver perf`: its rate, and its summary by operator as kernel totals.

#include <cmath>

#include "capture/format.h"
#include "capture/read.h"
#include "util/error.h"
#include "util/parsing/numbers.h"
#include "util/parsing/regex.h"
#include "util/text.h"

namespace kernelgate {
namespace {

void read_migraphx_report(const fs::path& path, TraceBuilder& builder) {
  constexpr double kNsPerMs = 1e6;
  constexpr double kLongestMs = 1e9;
  // An operator's line has a count of calls from ROCm 5.3 on.
  static const Regex kOperator(R"(\A(.+): (\S+)ms(?: / (\d{1,9}) = \S+ms)?, \S+%\s*\z)");
  static const Regex kRate{std::string(kMigraphxRate)};
  Input input(path);
  std::vector<KernelTotals> operators;
  std::optional<double> rate;
  bool in_summary = false;
  while (const auto line = input.read_line()) {
    const auto refuse = [&](const std::string& text) {
      throw Error("{}:{}: '{}' is not a number in range", input.name(), input.line_number(), text);
    };
    if (trim(*line) == "Summary:") {
      in_summary = true;
      operators.clear();
    } else if (const auto text =
                   line->starts_with("Rate") ? kRate.last_capture(*line) : std::nullopt) {
      in_summary = false;
      rate = parse_number(*text);
      if (rate.value_or(0) <= 0) refuse(*text);
    } else if (const auto parts =
                   in_summary ? kOperator.captures(*line) : std::vector<std::string>{};
               !parts.empty()) {
      const double ms = parse_number(parts[1]).value_or(-1);
      if (ms < 0 || ms > kLongestMs) refuse(parts[1]);
      operators.push_back(
          {builder.name(parts[0]),
           std::max<int64_t>(static_cast<int64_t>(parse_unsigned(parts[2]).value_or(1)), 1),
           std::llround(ms * kNsPerMs)});
    }
  }
  if (!rate || in_summary)
    throw Error("{}:{}: the report ends before its Rate line", input.name(), input.line_number());
  builder.row(migraphx_rate()).values.push_back(*rate);
  std::ranges::copy(operators, std::back_inserter(builder.trace().totals));
}

/// The summary follows a listing of the whole program, so it may be far from the start.
bool is_migraphx_report(const FileHead& head) {
  constexpr size_t kSearched = size_t{256} << 20U;
  static const Regex kSign(
      R"(^(\S*@\d+ = .*ms, \d+%|Total instructions time: |.*\[ MIGraphX Version: .*\]:? .*perf ))");
  static const Regex kListing(R"(^\S*@\d+ = )");
  return kSign.found_in(head.text) ||
         (kListing.found_in(head.text) && kSign.found_in(read_head(head.path, kSearched)));
}

}  // namespace

std::vector<Format> migraphx_formats() {
  return {{"a report of migraphx-driver perf", Role::Results, is_migraphx_report,
           read_migraphx_report, Naming::ByStem}};
}

Trace read_migraphx_log(const fs::path& log) {
  TraceBuilder builder;
  builder.begin_process();
  read_migraphx_report(log, builder);
  return builder.finish();
}

}  // namespace kernelgate
