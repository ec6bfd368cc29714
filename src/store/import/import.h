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

using PointSink = std::function<void(ImportedPoint)>;

/// Another tool's history. A value takes a few bytes here, and a run is made when it is asked for.
class ImportedHistory {
 public:
  /// Reads github-action-benchmark's data.js or CSV, told by content. Throws Error, with the line
  /// or the entry, for what is damaged or ambiguous.
  ImportedHistory(const fs::path& path, const ImportSettings& settings);

  [[nodiscard]] size_t points() const { return values_.size(); }
  [[nodiscard]] size_t runs() const { return runs_.size(); }
  [[nodiscard]] HistoryRun run(size_t index) const;
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

 private:
  struct Value {
    uint32_t occasion = 0;
    uint32_t series = 0;
    int repeat = 0;
    std::optional<double> number;
  };
  /// A stretch of `values_`.
  struct Stretch {
    size_t first = 0;
    size_t end = 0;
    int sequence = 0;
  };

  void form_runs();

  std::vector<ImportedPoint> occasions_;  ///< The first point of each date, commit and machine.
  std::vector<std::pair<std::string, Metric>> series_;
  std::vector<Value> values_;
  std::vector<Stretch> runs_;
  std::vector<std::string> notes_;
};

void read_history_csv(const fs::path& path, const ImportSettings& settings, const PointSink& sink);
void read_benchmark_data(const fs::path& path, const ImportSettings& settings,
                         const PointSink& sink);

}  // namespace kernelgate
