#include "util/parsing/numbers.h"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <map>

#include "util/parsing/regex.h"
#include "util/text.h"

namespace kernelgate {
namespace {

template <typename Number>
std::optional<Number> parse_whole_text(std::string_view text) {
  Number value{};
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error != std::errc{} || stop != end) return std::nullopt;
  return value;
}

/// The number must have a decimal point.
std::string without_trailing_zeros(std::string number) {
  number.erase(number.find_last_not_of('0') + 1);
  if (number.ends_with('.')) number.pop_back();
  return number;
}

}  // namespace

std::optional<uint64_t> parse_unsigned(std::string_view text) {
  return parse_whole_text<uint64_t>(text);
}

std::optional<double> parse_number(std::string_view text) {
  static const Regex kGrouped(R"(\A-?[1-9]\d{0,2}(,\d{3})+(\.\d*)?\z)");
  text = trim(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  const auto value = contains(text, ",") && kGrouped.found_in(text)
                         ? parse_whole_text<double>(replace_all(std::string(text), ",", ""))
                         : parse_whole_text<double>(text);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

std::optional<double> parse_percent(std::string_view text) {
  text = trim(text);
  if (!text.ends_with('%')) return std::nullopt;
  const auto number = parse_number(text.substr(0, text.size() - 1));
  return number ? std::optional(*number / 100) : std::nullopt;
}

std::optional<double> parse_duration(std::string_view text) {
  static const std::map<std::string_view, double> kSeconds{{"ms", 1e-3}, {"s", 1},    {"sec", 1},
                                                           {"m", 60},    {"min", 60}, {"h", 3600}};
  std::optional<double> total;
  for (text = trim(text); !text.empty();) {
    const size_t unit_start = std::min(text.find_first_not_of("0123456789."), text.size());
    const size_t unit_end = std::min(text.find_first_of("0123456789", unit_start), text.size());
    const auto number = parse_number(text.substr(0, unit_start));
    const auto unit = kSeconds.find(trim(text.substr(unit_start, unit_end - unit_start)));
    if (!number || unit == kSeconds.end()) return std::nullopt;
    total = total.value_or(0) + *number * unit->second;
    text.remove_prefix(unit_end);
  }
  return total;
}

std::string format_grouped(double value, int decimals) {
  std::string digits = fmt::format("{:.{}f}", std::abs(value), decimals);
  for (size_t at = std::min(digits.find('.'), digits.size()); at > 3;) {
    at -= 3;
    digits.insert(at, 1, ',');
  }
  return value < 0 ? fmt::format("-{}", digits) : digits;
}

std::string format_value(double value) {
  constexpr double kTiny = 1e-6;
  const double size = std::abs(value);
  if (size >= 1) return format_grouped(value, 2);
  if (size < kTiny) return fmt::format("{:.3g}", value);
  return format_grouped(value, 2 - static_cast<int>(std::floor(std::log10(size))));
}

std::string format_count(double count) {
  return without_trailing_zeros(format_grouped(count, 2));
}

std::string format_ns(double ns) {
  const double size = std::abs(ns);
  if (size >= 1e9) return format_grouped(ns / 1e9, 3) + " s";
  if (size >= 1e6) return format_grouped(ns / 1e6, 2) + " ms";
  if (size >= 1e3) return format_grouped(ns / 1e3, 2) + " µs";
  return (size < 100 ? fmt::format("{:.3g}", ns) : format_grouped(ns, 0)) + " ns";
}

std::string format_signed_ns(double ns) {
  return fmt::format("{}{}", ns > 0 ? "+" : "", format_ns(ns));
}

std::string format_quantity(double value, std::string_view unit) {
  if (unit == "ns") return format_ns(value);
  if (unit == "bytes" && value >= 1000) return format_si(value) + "B";
  return unit.empty() ? format_value(value) : fmt::format("{} {}", format_value(value), unit);
}

std::string format_duration(double seconds) {
  if (seconds < 1) return fmt::format("{:.2g} s", seconds);
  const auto whole = std::llround(seconds);
  if (whole < 120) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole % 3600 / 60);
}

std::string format_percent(double fraction) {
  const double percent = fraction * 100;
  return without_trailing_zeros(format_grouped(percent, std::abs(percent) < 1 ? 2 : 1)) + "%";
}

std::string format_change(double fraction) {
  return std::abs(fraction) < 0.00005 ? "0.00%" : fmt::format("{:+.2f}%", fraction * 100);
}

std::string format_si(double value) {
  const char* chosen = "";
  for (const char* prefix : {" k", " M", " G", " T", " P"}) {
    if (std::abs(value) < 1000) break;
    value /= 1000;
    chosen = prefix;
  }
  return format_value(value) + chosen;
}

}  // namespace kernelgate
