#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kernelgate {

/// The name of the metric that every profiled workload has.
inline constexpr std::string_view kKernelTime = "kernel_time";
/// Two more figures of a profile, which a report lists only if they did not pass.
inline constexpr std::string_view kIterationTime = "iteration_time";
inline constexpr std::string_view kTotalKernelTime = "total_kernel_time";

/// A metric's name as sentences and tables give it.
inline std::string metric_label(const std::string& name) {
  if (name == kIterationTime) return "iteration time";
  if (name == kTotalKernelTime) return "kernel time of all phases";
  return name == kKernelTime ? "kernel time" : name;
}

enum class Better { Higher, Lower };
constexpr auto names(Better) {
  return std::array{"higher", "lower"};
}

struct Metric {
  std::string name;
  std::string unit;
  Better better = Better::Higher;
  std::string regex;  ///< Finds the value in the log.
  /// Finds the value in the JSON results. A metric with neither a regex nor a pointer is the
  /// command's duration.
  std::string pointer;
};

/// Matches migraphx-driver's rate, whose unit changed with ROCm 6.0.
inline constexpr std::string_view kMigraphxRate = R"(^Rate: (\S+?)(?: inferences)?/sec)";
inline Metric migraphx_rate() {
  return {"rate", "inferences/s", Better::Higher, std::string(kMigraphxRate)};
}

/// Why a row of a benchmark has no result.
struct Loss {
  bool failed = false;  ///< False if the row was skipped.
  std::string reason;
};

/// One row of a benchmark's results.
struct ResultRow {
  Metric metric;
  std::vector<double> values;  ///< One value above zero for each repetition.
  std::optional<Loss> loss;
};

/// The direction that a unit implies: lower for times and sizes, higher for rates, otherwise
/// nothing.
std::optional<Better> direction_of(std::string_view unit);

/// Splits a unit of time into a factor and the unit in seconds: "ms/op" is 0.001 "s/op". Other
/// units get the factor 1.
std::pair<double, std::string> in_seconds(const std::string& unit);

/// The direction that a pattern implies, by the unit after its group or the word "latency" before
/// its group.
std::optional<Better> direction_in_pattern(const std::string& pattern);

}  // namespace kernelgate
