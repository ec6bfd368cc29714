
#include "store/import/import.h"
#include "util/error.h"
#include "util/parsing/csv.h"
#include "util/parsing/numbers.h"
#include "util/parsing/regex.h"
#include "util/text.h"
#include "util/unicode.h"

namespace kernelgate {
namespace {

std::optional<double> parse_value(std::string_view cell, DecimalMark mark) {
  static const Regex kSpacing(R"((\d)[ '’\x{A0}\x{202F}](\d{3}))");
  std::string text(trim(cell));
  if (text.find_first_not_of("0123456789.,") != std::string::npos) {
    text = kSpacing.replace_all(kSpacing.replace_all(text, "\\1\\2"), "\\1\\2");
    text = replace_all(text, "−", "-");
  }
  for (char& c : text) {
    if (mark == DecimalMark::Comma && (c == ',' || c == '.')) c = c == ',' ? '.' : ',';
  }
  return parse_number(text);
}

/// Chooses between two ways to read a column, by the cells that can be read in only one way.
template <typename Way, Way kFirst, Way kSecond>
class Convention {
 public:
  template <typename Parse>
  void consider(std::string_view cell, size_t line, Parse parse) {
    if (proven_) return;
    const auto first = parse(cell, kFirst);
    const auto second = parse(cell, kSecond);
    if (first.has_value() != second.has_value()) proven_ = first ? kFirst : kSecond;
    if (first != second && doubt_.empty()) doubt_ = fmt::format("{}: '{}'", line, cell);
  }

  [[nodiscard]] Way choice(const fs::path& path, std::optional<Way> given, std::optional<Way> usual,
                           std::string_view option) const {
    for (const auto& way : {given, proven_, usual}) {
      if (way) return *way;
    }
    if (doubt_.empty()) return kFirst;
    throw Error("{}:{} is ambiguous, and no other row settles it; give {} {}", path.string(),
                doubt_, option, join(names_of<Way>(), " or "));
  }

 private:
  std::optional<Way> proven_;
  std::string doubt_;
};

class HistoryTable {
 public:
  explicit HistoryTable(const fs::path& path) : reader_(path, "workload", false) {}

  std::pair<DateOrder, DecimalMark> conventions(const fs::path& path, const ImportSettings& given) {
    Convention<DateOrder, DateOrder::DayFirst, DateOrder::MonthFirst> order;
    Convention<DecimalMark, DecimalMark::Point, DecimalMark::Comma> mark;
    bool has_comma = false;
    for (std::string last_date; reader_.next(); last_date = reader_.text(date_)) {
      if (reader_.text(date_) != last_date)
        order.consider(reader_.text(date_), reader_.line(), parse_imported_date);
      mark.consider(reader_.text(value_), reader_.line(), parse_value);
      has_comma = has_comma || contains(reader_.text(value_), ",");
    }
    const bool may_be_continental = has_comma || reader_.header().separator() == ';';
    return {order.choice(path, given.date_order, {}, "--date-order"),
            mark.choice(path, given.decimal_mark,
                        may_be_continental ? std::nullopt : std::optional(DecimalMark::Point),
                        "--decimal")};
  }

  void read(DateOrder order, DecimalMark mark, const PointSink& sink) {
    static const std::set<std::string> kGaps{"", "-", "na", "n/a", "#n/a", "nan", "null", "none"};
    std::optional<int64_t> date;
    for (std::string last_date; reader_.next(); last_date = reader_.text(date_)) {
      if (!date || reader_.text(date_) != last_date)
        date = parse_imported_date(reader_.text(date_), order);
      if (!date) refuse(date_, "a date such as 2026-01-31 or 2026-01-31T12:00:00Z");
      const auto value = parse_value(reader_.text(value_), mark);
      if (!value && !kGaps.contains(lowercase(trim(reader_.text(value_)))))
        refuse(value_, "a number with a decimal " + name_of(mark));
      if (text(workload_).empty()) refuse(workload_, "a name");
      const auto better = enum_named<Better>(lowercase(text(better_)));
      if (!better && !text(better_).empty()) refuse(*better_, "higher or lower");
      sink({.date = *date,
            .commit = text(commit_),
            .workload = text(workload_),
            .value = value,
            .unit = text(unit_),
            .better = better,
            .metric = text(metric_),
            .target = text(target_),
            .context = {.pull_request = text(pull_request_) == "1",
                        .environment = text(environment_)}});
    }
  }

 private:
  [[nodiscard]] std::string text(std::optional<size_t> column) const {
    return column ? valid_utf8(csv_cell_text(trim(reader_.text(*column)))) : "";
  }

  [[noreturn]] void refuse(size_t column, const std::string& expected) const {
    reader_.fail(fmt::format("{} is '{}'; expected {}", reader_.header().names()[column],
                             shorten(reader_.text(column), 60), expected));
  }

  CsvReader reader_;
  size_t date_ = reader_.column("date");
  size_t commit_ = reader_.column(
      reader_.header().find("sha") && !reader_.header().find("commit") ? "sha" : "commit");
  size_t workload_ = reader_.column("workload");
  size_t value_ = reader_.column("value");
  std::optional<size_t> unit_ = reader_.header().find("unit");
  std::optional<size_t> better_ = reader_.header().find("better");
  std::optional<size_t> metric_ = reader_.header().find("metric");
  std::optional<size_t> target_ = reader_.header().find("target");
  std::optional<size_t> environment_ = reader_.header().find("environment");
  std::optional<size_t> pull_request_ = reader_.header().find("pull_request");
};

}  // namespace

void read_history_csv(const fs::path& path, const ImportSettings& settings, const PointSink& sink) {
  const auto [order, mark] = HistoryTable(path).conventions(path, settings);
  HistoryTable(path).read(order, mark, sink);
}

}  // namespace kernelgate
