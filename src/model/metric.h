#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

namespace kernelgate {

/// The name of the metric that every profiled workload has.
inline constexpr std::string_view kKernelTime = "kernel_time";

enum class Better { Higher, Lower };
constexpr auto names(Better) {
  return std::array{"higher", "lower"};
}

struct Metric {
  std::string name;
  std::string unit;
  Better better = Better::Higher;
  std::string regex;  ///< Empty for the command's wall-clock time.
};

/// Lower for times and sizes, higher for rates, and nothing where the unit does not tell.
std::optional<Better> direction_of(std::string_view unit);

}  // namespace kernelgate
