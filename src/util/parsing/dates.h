#pragma once

// Times are seconds since 1970, in UTC unless a text names another zone.

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace kernelgate {

/// How to read 01/02/2026.
enum class DateOrder { DayFirst, MonthFirst };
constexpr auto names(DateOrder) {
  return std::array{"dmy", "mdy"};
}

/// ISO 8601, dates with slashes, dots or English months, Unix time in seconds or milliseconds, and
/// a spreadsheet's day numbers.
std::optional<int64_t> parse_date(std::string_view text, DateOrder order = DateOrder::DayFirst);

/// Reads "2026-01-31", which a time and a zone may follow: "2026-01-31T12:00:00+01:00".
std::optional<int64_t> parse_iso_date(std::string_view text);

/// "2026-01-31T12:00:00Z"
std::string format_date(int64_t time);

/// "2026-01-31"
std::string format_day(int64_t time);

}  // namespace kernelgate
