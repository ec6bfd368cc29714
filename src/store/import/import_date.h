#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace kernelgate {

/// How to read 01/02/2026.
enum class DateOrder { DayFirst, MonthFirst };
constexpr auto names(DateOrder) {
  return std::array{"dmy", "mdy"};
}

/// Seconds since 1970, from a date as other tools and spreadsheets spell it: ISO 8601, with
/// slashes, dots or English months, Unix time in seconds or milliseconds, or a spreadsheet's day
/// number.
std::optional<int64_t> parse_imported_date(std::string_view text,
                                           DateOrder order = DateOrder::DayFirst);

}  // namespace kernelgate
