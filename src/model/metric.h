#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kernelgate {

/// The name of the metric that every profiled workload has.
inline constexpr std::string_view kKernelTime = "kernel_time";

/// A metric's name as sentences and tables give it.
inline std::string metric_label(const std::string& name) {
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
  std::string regex;    ///< Where it is in the log,
  std::string pointer;  ///< or in the JSON results. With neither, it is the command's duration.
};

/// The unit after it changed with ROCm 6.0.
inline constexpr std::string_view kMigraphxRate = R"(^Rate: (\S+?)(?: inferences)?/sec)";
inline Metric migraphx_rate() {
  return {"rate", "inferences/s", Better::Higher, std::string(kMigraphxRate)};
}

/// Why a row of a benchmark has no result.
struct Loss {
  bool failed = false;  ///< Rather than skipped.
  std::string reason;
};

/// One row of a benchmark's results.
struct ResultRow {
  Metric metric;
  std::vector<double> values;  ///< Of its repetitions, each above zero.
  std::optional<Loss> loss;
};

/// Lower for times and sizes, higher for rates, and nothing where the unit does not tell.
std::optional<Better> direction_of(std::string_view unit);

/// A factor and what is left of the unit: "ms/op" is 0.001 "s/op". Other units stay as they are.
std::pair<double, std::string> in_seconds(const std::string& unit);

/// Going by the unit after a pattern's group, or the word "latency" before it.
std::optional<Better> direction_in_pattern(const std::string& pattern);

}  // namespace kernelgate
