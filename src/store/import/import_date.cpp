#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <ctime>

#include "store/import/import.h"
#include "util/parsing/dates.h"
#include "util/parsing/numbers.h"
#include "util/parsing/regex.h"
#include "util/text.h"

namespace kernelgate {
namespace {

/// The ISO spelling of the day in a lower-case text, or an empty string.
std::string iso_day(std::string_view text, DateOrder order) {
  static const Regex kWeekday(R"(\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*\b)");
  static const Regex kEnding(R"((\d)(?:st|nd|rd|th)\b|\b([a-z]{3})[a-z]+)");
  const std::string plain = kEnding.replace_all(kWeekday.replace_all(text, ""), R"(\1\2)");
  const std::string day = fmt::format("{}", fmt::join(words(plain), "/"));
  // No one writes the month first with dots.
  const bool month_first = order == DateOrder::MonthFirst && !contains(text, ".");
  const bool year_first = parse_unsigned(day.substr(0, day.find('/'))) > 31U;
  const char* const numeric = year_first ? "%Y/%m/%d" : month_first ? "%m/%d/%Y" : "%d/%m/%Y";
  for (const char* format :
       {numeric, "%d/%b/%Y", "%b/%d/%Y", "%d/%Y/%b", "%Y/%b/%d", "%b/%Y/%d", "%Y/%d/%b"}) {
    std::tm parts{};
    if (strptime(day.c_str(), format, &parts) != day.c_str() + day.size()) continue;
    const int year = parts.tm_year + 1900;
    const int century = year < 70 ? 2000 : year < 100 ? 1900 : 0;
    return fmt::format("{}-{:02}-{:02}", century + year, parts.tm_mon + 1, parts.tm_mday);
  }
  return "";
}

std::optional<int64_t> date_from_number(double number) {
  constexpr double kSpreadsheetEpoch = 25'569;
  if (number > kSpreadsheetEpoch && number < 100'000)
    return std::llround((number - kSpreadsheetEpoch) * kSecondsPerDay);
  if (number >= 1e7 && number < 1e8)  // 20260131
    return parse_iso_date(std::to_string(static_cast<int>(number)).insert(6, "-").insert(4, "-"));
  if (number >= 1e11) number /= 1000;
  return number >= 1e8 && number < 1e11 ? std::optional(static_cast<int64_t>(number))
                                        : std::nullopt;
}

}  // namespace

std::optional<int64_t> parse_imported_date(std::string_view text, DateOrder order) {
  // git and `date` put the year after the time, and git puts the zone after the year.
  static const Regex kWithTime(
      R"(\A(.*?)[t, ]+([01]?\d|2[0-3])(:\d\d(?::\d\d)?)(?:[.,]\d+)? *([ap]m)? *(?:z|utc|gmt)?)"
      R"((?:([-+]\d\d):?(\d\d)?)?(?:( \d{4})(?: ([-+]\d{4}))?)?\z)");
  if (const auto number = parse_number(text)) return date_from_number(*number);
  const std::string lower = lowercase(trim(text));
  const auto parts = kWithTime.captures(lower);
  if (parts.empty()) return parse_iso_date(iso_day(lower, order));
  uint64_t hour = parse_unsigned(parts[1]).value_or(0);
  if (!parts[3].empty()) hour = hour % 12 + (parts[3] == "pm" ? 12 : 0);
  const std::string zone = parts[7].empty() ? parts[4] + parts[5] : parts[7];
  return parse_iso_date(
      fmt::format("{}T{:02}{}{}", iso_day(parts[0] + parts[6], order), hour, parts[2], zone));
}

}  // namespace kernelgate
