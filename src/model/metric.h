#pragma once

#include <array>
#include <map>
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

/// Figures that gate only if a rule names them.
inline constexpr std::string_view kGeomean = "geomean";
inline constexpr std::string_view kHostMemory = "peak_host_memory";
inline constexpr std::string_view kGpuMemory = "peak_gpu_memory";

/// The rows of a serving benchmark that rest on its few slowest requests.
inline constexpr std::array<std::string_view, 4> kTailLatencies{"P99 TTFT", "P99 TPOT", "P99 ITL",
                                                                "P99 E2E latency"};

/// Settings of a metric with a meaning of their own.
inline constexpr const char* kPrintedUnit = "unit";     ///< Of a metric that declares no unit.
inline constexpr const char* kCompleted = "completed";  ///< From a tool that counts no failures.
inline constexpr const char* kTableHeading = "table";
inline constexpr const char* kGpuSetting = "GPU";

/// A metric's name as sentences and tables give it.
inline std::string metric_label(const std::string& name) {
  if (name == kIterationTime) return "iteration time";
  if (name == kTotalKernelTime) return "kernel time of all phases";
  return name == kKernelTime ? "kernel time" : name;
}

/// The label, in backticks unless it is made of plain words.
std::string metric_subject(const std::string& name);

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
  std::map<std::string, std::string>
      settings;  ///< What a benchmark says that it measured a row with.
};

/// What a metric's figure is, which decides the words for its change.
enum class Measure { Rate, Time, Other };
Measure measure_of(const Metric& metric);

/// A change in speed as the change of the metric's own figure: half the speed is twice the time.
double change_of_figure(double speed_change, Better better);

/// "6% slower", "2.51× faster", "3.2% worse" or "unchanged", for a change in speed.
std::string change_phrase(double speed_change, const Metric& metric);

/// "5.1% to 6.9% slower" or "1.2% faster to 3% slower", for two changes in speed.
std::string range_phrase(double one, double other, const Metric& metric);

/// Stands for any time, such as a kernel's.
inline Metric time_metric() {
  return {"", "ns", Better::Lower};
}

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

/// A column of a table, or a group of a pattern, that holds measurements.
struct ValueColumn {
  std::string name;
  std::string unit;
  std::optional<Better> better;
};

/// Says where a benchmark's output has its rows. What is left empty is guessed.
struct RowFormat {
  std::vector<std::string> keys;
  std::vector<ValueColumn> values;
  std::optional<Better> better;  ///< For each value that has no direction of its own.
  std::string regex;             ///< Each match is a row, and its named groups are the columns.

  [[nodiscard]] bool empty() const {
    return keys.empty() && values.empty() && !better && regex.empty();
  }
};

/// What a value in one unit is multiplied by to give it in the other. Nothing unless the two
/// measure the same thing.
std::optional<double> unit_factor(const std::string& from, const std::string& to);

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
