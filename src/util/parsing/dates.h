#pragma once

// Times are seconds since 1970, in UTC unless a text names another zone.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace kernelgate {

inline constexpr int64_t kSecondsPerDay = 86'400;

/// Reads "2026-01-31", which a time and a zone may follow: "2026-01-31T12:00:00+01:00".
std::optional<int64_t> parse_iso_date(std::string_view text);

/// Formats a time as "2026-01-31T12:00:00Z".
std::string format_date(int64_t time);

/// Formats a time's day as "2026-01-31".
std::string format_day(int64_t time);

}  // namespace kernelgate
