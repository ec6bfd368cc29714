#include "util/parsing/dates.h"

#include <fmt/format.h>

#include <chrono>
#include <cmath>
#include <ctime>
#include <vector>

#include "util/parsing/numbers.h"
#include "util/parsing/regex.h"
#include "util/text.h"

namespace kernelgate {
namespace {

constexpr int64_t kDay = int64_t{24} * 60 * 60;
constexpr int kLastYear = 9999;

int64_t digits_value(std::string_view text) {
  return static_cast<int64_t>(std::min<uint64_t>(parse_unsigned(text).value_or(0), INT32_MAX));
}

std::optional<int64_t> start_of_day(int64_t year, int64_t month, int64_t day) {
  namespace chrono = std::chrono;
  if (year < 100) year += year < 70 ? 2000 : 1900;
  if (year < 1000 || year > kLastYear || month > 12 || day > 31) return std::nullopt;
  const auto date =
      chrono::year(static_cast<int>(year)) / static_cast<int>(month) / static_cast<int>(day);
  return date.ok() ? std::optional(chrono::sys_days(date).time_since_epoch().count() * kDay)
                   : std::nullopt;
}

std::optional<int64_t> from_number(double number) {
  constexpr double kSpreadsheetEpoch = 25'569;
  if (number > kSpreadsheetEpoch && number < 100'000)
    return std::llround((number - kSpreadsheetEpoch) * kDay);
  if (number >= 1e7 && number < 1e8) {
    const auto whole = static_cast<int64_t>(number);
    return start_of_day(whole / 10'000, whole / 100 % 100, whole % 100);
  }
  if (number >= 1e11) number /= 1000;
  return number >= 1e8 && number < 1e11 ? std::optional(static_cast<int64_t>(number))
                                        : std::nullopt;
}

/// Its place in the list, from 1; or zero.
int64_t named_by_start(std::string_view word, std::string_view list) {
  int64_t place = 0;
  for (const auto name : split(list, ' ')) {
    ++place;
    if (word.size() >= 3 && name.starts_with(word)) return place;
  }
  return 0;
}

std::optional<int64_t> parse_day(const std::string& text, DateOrder order) {
  static const Regex kOrdinal(R"((\d)(?:st|nd|rd|th)\b)");
  const std::string plain = kOrdinal.replace_all(text, "\\1");
  std::vector<int64_t> numbers;
  int64_t month = 0;
  for (const auto word : words(plain)) {
    if (parse_unsigned(word)) {
      numbers.push_back(digits_value(word));
    } else if (const int64_t named = named_by_start(word,
                                                    "january february march april may june july "
                                                    "august september october november december")) {
      month = named;
    } else if (named_by_start(word, "monday tuesday wednesday thursday friday saturday sunday") ==
               0) {
      return std::nullopt;
    }
  }
  if (month > 0) numbers.insert(numbers.begin() + (numbers.empty() ? 0 : 1), month);
  if (numbers.size() != 3) return std::nullopt;
  if (numbers[0] > 31) return start_of_day(numbers[0], numbers[1], numbers[2]);
  // No one writes the month first with dots.
  const bool month_first = month == 0 && order == DateOrder::MonthFirst && !contains(text, ".");
  return start_of_day(numbers[2], numbers[month_first ? 0 : 1], numbers[month_first ? 1 : 0]);
}

}  // namespace

std::optional<int64_t> parse_date(std::string_view text, DateOrder order) {
  static const Regex kWithTime(
      R"(\A(.*?)[t, ]+(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? *([ap]m)? *(?:z|utc|gmt)?)"
      R"((?:([-+])(\d\d):?(\d\d)?)?( \d{4}(?: ([-+])(\d\d)(\d\d))?)?\z)");
  if (const auto number = parse_number(text)) return from_number(*number);
  const std::string lower = lowercase(trim(text));
  const auto parts = kWithTime.captures(lower);
  if (parts.empty()) return parse_day(lower, order);

  // git and `date` put the year after the time.
  const auto day = parse_day(parts[0] + parts[8].substr(0, 5), order);
  int64_t hour = digits_value(parts[1]);
  if (!day || hour > 23 || digits_value(parts[2]) > 59 || digits_value(parts[3]) > 60)
    return std::nullopt;
  if (!parts[4].empty()) hour = hour % 12 + (parts[4] == "pm" ? 12 : 0);
  const size_t zone = parts[9].empty() ? 5 : 9;
  const int64_t ahead = (parts[zone] == "-" ? -1 : 1) *
                        (digits_value(parts[zone + 1]) * 60 + digits_value(parts[zone + 2]));
  return *day + (hour * 60 + digits_value(parts[2]) - ahead) * 60 + digits_value(parts[3]);
}

std::optional<int64_t> parse_iso_date(std::string_view text) {
  static const Regex kIso(
      R"(\A\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)? ?(Z|[-+]\d\d(:?\d\d)?)?)?\z)");
  return kIso.found_in(text) ? parse_date(text) : std::nullopt;
}

std::string format_date(int64_t time) {
  const std::time_t seconds = time;
  std::tm parts{};
  gmtime_r(&seconds, &parts);
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}Z", parts.tm_year + 1900, parts.tm_mon + 1,
                     parts.tm_mday, parts.tm_hour, parts.tm_min, parts.tm_sec);
}

std::string format_day(int64_t time) {
  const std::string date = format_date(time);
  return date.substr(0, date.find('T'));
}

}  // namespace kernelgate
