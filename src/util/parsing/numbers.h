#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace kernelgate {

/// The whole text as decimal digits that fit 64 bits.
std::optional<uint64_t> parse_unsigned(std::string_view text);

/// The whole text as a finite number: `12.5`, `3.2e+03` or `3,166.53`.
std::optional<double> parse_number(std::string_view text);

/// "3%" or "3 %" as 0.03. The sign is required, since a bare 5 could mean 5% or 500%.
std::optional<double> parse_percent(std::string_view text);

/// Seconds, from "90s", "30m", "1h30m" or "250ms". The unit is required.
std::optional<double> parse_duration(std::string_view text);

/// Formats a number with thousands separators: "3,166.53".
std::string format_grouped(double value, int decimals);

/// Two decimals, or three significant digits for a value below 1.
std::string format_value(double value);

/// A count that need not be whole, such as calls per iteration.
std::string format_count(double count);

/// "1.23 ms", in the unit that suits the value.
std::string format_ns(double ns);

/// Like `format_ns`, with a plus sign before a positive value.
std::string format_signed_ns(double ns);

/// A value with its unit; nanoseconds and bytes are scaled.
std::string format_quantity(double value, std::string_view unit);

/// "4 s", "3 min 20 s" or "1 h 5 min".
std::string format_duration(double seconds);

/// 0.031 as "3.1%", without needless zeros.
std::string format_percent(double fraction);

/// 0.031 as "+3.10%".
std::string format_change(double fraction);

/// "1.23 G", for counts per second.
std::string format_si(double value);

}  // namespace kernelgate
