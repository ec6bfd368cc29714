#include "util/parsing/dates.h"

#include <fmt/chrono.h>

#include <chrono>

#include "util/parsing/numbers.h"
#include "util/parsing/regex.h"

namespace kernelgate {

std::optional<int64_t> parse_iso_date(std::string_view text) {
  namespace chrono = std::chrono;
  static const Regex kIso(
      R"((?i)\A([1-9]\d{3})-(\d\d)-(\d\d)(?:[T ]([01]\d|2[0-3]):([0-5]\d)(?::([0-5]\d|60)(?:\.\d+)?)?)"
      R"( ?(?:Z|([-+])(\d\d)(?::?(\d\d))?)?)?\z)");
  const auto parts = kIso.captures(text);
  if (parts.empty()) return std::nullopt;
  const auto part = [&](size_t i) {
    return static_cast<int>(parse_unsigned(parts[i]).value_or(0));
  };
  const auto day = chrono::year(part(0)) / part(1) / part(2);
  if (!day.ok()) return std::nullopt;
  const chrono::seconds time(part(3) * 3600 + part(4) * 60 + part(5));
  const chrono::minutes zone((parts[6] == "-" ? -1 : 1) * (part(7) * 60 + part(8)));
  return (chrono::sys_days(day) + time - zone).time_since_epoch().count();
}

std::string format_date(int64_t time) {
  return fmt::format("{:%FT%TZ}", fmt::gmtime(time));
}

std::string format_day(int64_t time) {
  return fmt::format("{:%F}", fmt::gmtime(time));
}

}  // namespace kernelgate
