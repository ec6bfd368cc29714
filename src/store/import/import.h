#pragma once

#include "model/history.h"
#include "util/io/files.h"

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

enum class DecimalMark { Point, Comma };
constexpr auto names(DecimalMark) {
  return std::array{"point", "comma"};
}

struct ImportSettings {
  std::string target;
  std::string repository;
  std::vector<std::pair<std::string, Better>>
      directions;  ///< By workload glob; the last match wins.
  std::optional<DateOrder> date_order;
  std::optional<DecimalMark> decimal_mark;
};

/// One value of another tool's history.
struct ImportedPoint {
  int64_t date = 0;
  std::string commit;
  std::string workload;
  std::optional<double> value;  ///< Absent if the measurement failed.
  std::string unit;
  std::optional<Better> better;
  std::string metric;
  std::string target;
  RunContext context;
};

struct Imported {
  std::vector<HistoryRun> records;
  size_t points = 0;
  std::vector<std::string> notes;
};

/// Reads github-action-benchmark's data.js or CSV, told by content. Throws Error, with the line or
/// the entry, for what is damaged or ambiguous.
Imported import_history(const fs::path& path, const ImportSettings& settings);

std::vector<ImportedPoint> read_history_csv(const fs::path& path, const ImportSettings& settings);
std::vector<ImportedPoint> read_benchmark_data(const fs::path& path,
                                               const ImportSettings& settings);

}  // namespace kernelgate
