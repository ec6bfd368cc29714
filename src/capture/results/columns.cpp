#include "capture/results/columns.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "util/parsing/numbers.h"
#include "util/parsing/regex.h"
#include "util/text.h"
#include "util/unicode.h"

namespace kernelgate {
namespace {

std::string folded(std::string_view title) {
  std::string letters = lowercase(replace_all(replace_all(std::string(title), "µ", "u"), "μ", "u"));
  std::erase_if(letters,
                [](char c) { return c == ' ' || c == '_' || c == '-' || c == '(' || c == ')'; });
  return letters;
}

/// The unit in a title such as "time (us)", "time_us" or "tokens_per_second".
std::string unit_in(const std::string& title) {
  static const Regex kEnd(
      R"((?i)(?:[(\[](?:in )?([^()\[\]]+)[)\]]|(\pL+)[ _]per[ _](\pL+)|(\pL+)[ _](?:s|secs?|seconds?)|([\pL/]+))\s*\z)");
  static const Regex kTime(R"((?i)\A([num]?s|µs|μs)(/|\z))");
  static const Regex kTimeWord(
      R"((?i)time|latency|duration|elapsed|wall|total|avg|mean|median|[cg]pu)");
  static const Regex kAmount(R"((?i)\A(tok|img|[kmgt]i?b|\pL+[^su]s)\z)");
  const auto parts = kEnd.captures(title);
  if (parts.empty()) return "";
  std::string unit = parts[1].empty() ? parts[0] + parts[4] : parts[1] + "/" + parts[2];
  // "images_sec" is a rate, "time_sec" is a time, and "foo_sec" could be either.
  if (!parts[3].empty())
    unit = kAmount.found_in(parts[3]) ? parts[3] + "/s" : kTimeWord.found_in(title) ? "s" : "";
  // A lone S or B is a size of the problem, and a clock's rate is no result.
  if (title.size() == 1 || lowercase(unit).ends_with("hz") || !direction_of(unit)) return "";
  return kTime.found_in(unit) ? lowercase(unit) : unit;
}

/// A column that is neither a key nor a measurement of speed.
bool is_side_column(const std::string& title) {
  static const Regex kSide(
      R"((?i)\A(|#|no\.?|id|idx|index|unnamed.*|date|iter(ation)?s|rounds|samples|repe\w+|pass(ed)?|ok|cv)\z|%|±|)"
      R"((\b|_)(err|error|diff|speedup|stdev|stddev|noise|status|timeout|timestamp|warmup|start|end|util\w*)(\b|_))");
  return kSide.found_in(title);
}

std::optional<Better> direction_of_column(const std::string& title, const std::string& unit) {
  static const Regex kFast(R"((?i)throughput|bandwidth|flops|(\b|_)(bw|tps|qps|gbps|ops)(\b|_))");
  static const Regex kSlow(R"((?i)(\b|_)(run)?time(\b|_)|latency|duration|elapsed|ttft|tpot)");
  if (const auto better = direction_of(unit)) return better;
  if (kFast.found_in(title) || contains(lowercase(title), "speedup")) return Better::Higher;
  return kSlow.found_in(title) ? std::optional(Better::Lower) : std::nullopt;
}

bool measures_speed(const std::string& title) {
  static const Regex kExtreme(
      R"((?i)\A(time|latency)?[\W_]*(min|max|std)(imum)?[\W_]*(time|latency)?[\W_]*(\pL?s|sec)?\W*\z)");
  const std::string unit = unit_in(title);
  const auto better = direction_of_column(title, unit);
  return better && !is_side_column(title) && !kExtreme.found_in(title) &&
         (unit.empty() || measure_of({"", unit, *better}) != Measure::Other);
}

/// A name also finds a title that adds a unit to it.
std::optional<size_t> column_named(const Cells& titles, const std::string& name) {
  auto found = std::ranges::find(titles, name);
  if (found == titles.end()) found = std::ranges::find(titles, folded(name), folded);
  if (found == titles.end())
    found = std::ranges::find_if(titles, [&](const std::string& title) {
      return folded(title) == folded(name + unit_in(title)) ||
             folded(title) == folded(name + "[" + unit_in(title) + "]");
    });
  return found == titles.end() ? std::nullopt : std::optional<size_t>(found - titles.begin());
}

/// Empty unless the titles have every column that the format names.
std::vector<size_t> value_columns(const Cells& titles, const RowFormat& format) {
  std::vector<size_t> keys;
  std::vector<size_t> columns;
  for (const std::string& key : format.keys) {
    const auto column = column_named(titles, key);
    if (!column) return {};
    keys.push_back(*column);
  }
  for (const ValueColumn& value : format.values) {
    const auto column = column_named(titles, value.name);
    if (!column) return {};
    columns.push_back(*column);
  }
  for (size_t i = 0; i < titles.size() && format.values.empty(); ++i) {
    if (measures_speed(titles[i]) && std::ranges::count(keys, i) == 0) columns.push_back(i);
  }
  return columns;
}

/// Reads numbers as one table spells them.
class Numbers {
 public:
  Numbers(const ResultText& text, const TextTable& table, const std::vector<size_t>& values) {
    static const Regex kComma(
        R"(\A(\d{1,3}(\.\d{3})+,\d+|(0|\d{4,}),\d+|\d+,(\d{1,2}|\d{4,}))([eE].*)?\z)");
    static const Regex kPoint(R"(\.(\d{1,2}|\d{4,})([eE].*)?\z|,.*[.,]|\A(0|\d{4,})\.)");
    bool has_points = false;
    std::optional<std::pair<size_t, std::string>> doubt;
    for (const auto& [line, cells] : table.rows) {
      for (const size_t column : values) {
        const std::string number = cell_figure(cells[column]).value_or(CellFigure{}).number;
        const bool shows_comma = contains(number, ",") && kComma.found_in(number);
        has_commas_ = has_commas_ || shows_comma;
        has_points = has_points || (!shows_comma && kPoint.found_in(number));
        if (has_commas_ && has_points)
          text.fail(line, "the table mixes decimal commas and decimal points");
        if (!doubt && contains(number, ",")) doubt = {line, number};
      }
    }
    if (doubt && !has_commas_ && !has_points && table.separator == ';')
      text.fail(doubt->first, fmt::format("the comma in {} could mark decimals or thousands; save "
                                          "the table with decimal points",
                                          doubt->second));
  }

  [[nodiscard]] std::optional<double> read(const std::string& number) const {
    return parse_number(has_commas_ && contains(number, ",")
                            ? replace_all(replace_all(number, ".", ""), ",", ".")
                            : number);
  }

 private:
  bool has_commas_ = false;
};

class TableRows {
 public:
  TableRows(const ResultText& text, const TextTable& table, const RowFormat& format)
      : text_(text),
        table_(table),
        format_(format),
        values_(value_columns(table.titles, format)),
        numbers_(text, table, values_) {
    for (const std::string& key : format.keys)
      keys_.emplace_back(key, column_named(table.titles, key).value_or(0));
    if (keys_.empty()) guess_keys();
  }

  /// The titles of the columns that look like measurements, and are not judged.
  [[nodiscard]] Cells unjudged() const {
    Cells titles;
    for (size_t i = 0; i < table_.titles.size(); ++i) {
      if (!is_key(i) && !is_value(i) && !is_side_column(table_.titles[i]) && has_fractions(i))
        titles.push_back(table_.titles[i]);
    }
    return titles;
  }

  void add_to(Rows& rows) const {
    for (const TextTable::Row& row : table_.rows) {
      if (is_total(row)) continue;
      std::vector<std::string> keys;
      for (const auto& [name, column] : keys_) keys.push_back(key_text(name, row.cells[column]));
      for (size_t i = 0; i < values_.size(); ++i)
        rows.push_back(result_of(row, i, join(keys, " ")));
    }
  }

 private:
  [[nodiscard]] bool is_value(size_t column) const {
    return std::ranges::count(values_, column) > 0;
  }
  [[nodiscard]] bool is_key(size_t column) const {
    return std::ranges::count(keys_, column, &std::pair<std::string, size_t>::second) > 0;
  }

  [[nodiscard]] bool has_fractions(size_t column) const {
    return std::ranges::any_of(table_.rows, [&](const TextTable::Row& row) {
      const double number = parse_number(row.cells[column]).value_or(0);
      return number != std::floor(number);
    });
  }

  /// Whether the column only numbers the rows, in whatever order they were sorted.
  [[nodiscard]] bool is_position(size_t column) const {
    return std::ranges::all_of(table_.rows, [&](const TextTable::Row& row) {
      return parse_unsigned(row.cells[column]).value_or(SIZE_MAX) <= table_.rows.size();
    });
  }

  [[nodiscard]] bool keys_are_distinct() const {
    std::set<Cells> seen;
    return std::ranges::all_of(table_.rows, [&](const TextTable::Row& row) {
      Cells key;
      for (const auto& [name, column] : keys_) key.push_back(row.cells[column]);
      return seen.insert(std::move(key)).second;
    });
  }

  /// What stands to the right of the first measurement may well be a result too, so it only joins
  /// the keys if the others do not tell the rows apart.
  void guess_keys() {
    const Cells& titles = table_.titles;
    const auto add = [&](size_t i) {
      keys_.emplace_back(titles[i].empty() ? "index" : replace_all(titles[i], " ", "_"), i);
    };
    const bool is_json = table_.separator == '{';
    bool is_left = true;
    for (size_t i = 0; i < titles.size(); ++i) {
      const bool measures = is_value(i) || measures_speed(titles[i]);
      is_left = is_left && !measures;
      if (format_.regex.empty()
              ? !measures && !is_side_column(titles[i]) && (is_json ? !has_fractions(i) : is_left)
              : !is_value(i))
        add(i);
    }
    for (size_t i = 0; i < titles.size() && (keys_.empty() || !keys_are_distinct()); ++i) {
      const bool may_be_key = titles[i].empty()
                                  ? !is_position(i)
                                  : !is_side_column(titles[i]) && !measures_speed(titles[i]);
      if (may_be_key && !is_key(i) && !is_value(i) && !has_fractions(i)) add(i);
    }
  }

  [[nodiscard]] bool is_total(const TextTable::Row& row) const {
    static const Regex kTotal(
        R"((?i)\A((grand )?totals?|geo\w* ?mean|average|overall|gesamt|summe)\W*\z)");
    static const Regex kAlsoAnOperation(R"((?i)\A(sum|mean|avg|all)\W*\z)");
    std::vector<std::string> filled;
    for (const auto& [name, column] : keys_) {
      if (!row.cells[column].empty() && row.cells[column] != "-")
        filled.push_back(row.cells[column]);
    }
    if (filled.empty()) return !keys_.empty();
    return filled.size() == 1 && (kTotal.found_in(filled[0]) ||
                                  (keys_.size() > 1 && kAlsoAnOperation.found_in(filled[0])));
  }

  /// pandas prints 16 as 16.0.
  [[nodiscard]] std::string key_text(const std::string& name, const std::string& cell) const {
    static const Regex kName(R"((?i)\A(name|case|test|benchmark)\z)");
    if (keys_.size() == 1 && kName.found_in(name)) return cell;
    const auto figure = parse_unsigned(cell) ? std::nullopt : cell_figure(cell);
    const bool is_plain = figure && figure->unit.empty() &&
                          cell.find_first_of("(+") == std::string::npos && !contains(cell, "±");
    const auto number = is_plain ? numbers_.read(figure->number) : std::nullopt;
    return name + "=" + (number ? fmt::format("{:.15g}", *number) : cell);
  }

  [[nodiscard]] ResultRow result_of(const TextTable::Row& row, size_t value,
                                    const std::string& keys) const {
    const std::string& title = table_.titles[values_[value]];
    const std::string& cell = row.cells[values_[value]];
    const ValueColumn given = format_.values.empty() ? ValueColumn{title} : format_.values[value];
    const auto figure = cell_figure(cell);
    std::string unit = figure ? figure->unit : "";
    if (unit.empty()) unit = unit_in(title);
    if (unit.empty()) unit = given.unit;
    auto better = given.better ? given.better : format_.better;
    if (!better) better = direction_of_column(title, unit);
    if (!better && figure)
      text_.fail(row.line, fmt::format("is a higher or a lower '{}' better? Say so with --better, "
                                       "or with `better` in the suite",
                                       title));
    // The name leaves the unit out, so that a column stays the same when its unit changes.
    const std::string label = values_.size() > 1 || keys.empty() ? without_unit(given.name) : "";
    const Metric metric{std::string(trim(label + " " + keys)), unit,
                        better.value_or(Better::Lower)};
    if (figure) return row_with(metric, numbers_.read(figure->number));
    static const Regex kDigit(R"(\pN)");
    const bool failed = tells_of_failure(cell);
    if (!failed && kDigit.found_in(cell) && !contains(lowercase(cell), "skip") &&
        !contains(lowercase(cell), "support"))
      text_.fail(
          row.line,
          fmt::format("'{}' under '{}' is not a number; give the number alone, or with its unit",
                      shorten(printable(cell), 40), title));
    return {metric,
            {},
            Loss{failed, fmt::format("{}: its cell is '{}'", failed ? "failed" : "skipped",
                                     shorten(printable(cell), 40))}};
  }

  /// Keeps the unit where only that tells two columns apart.
  [[nodiscard]] std::string without_unit(const std::string& title) const {
    const auto stem = [](const std::string& whole) {
      static const Regex kTimeUnit(
          R"((?i)(\S)(?:[ _](?:[num]?s|µs)| ?[(\[](?:[num]?s|µs)[)\]])\z)");
      return kTimeUnit.replace_all(whole, R"(\1)");
    };
    return std::ranges::count(table_.titles, stem(title), stem) > 1 ? title : stem(title);
  }

  const ResultText& text_;
  const TextTable& table_;
  const RowFormat& format_;
  std::vector<size_t> values_;
  Numbers numbers_;
  std::vector<std::pair<std::string, size_t>> keys_;
};

TextTable table_of_matches(const ResultText& text, const Regex& pattern) {
  TextTable table;
  const auto names = pattern.group_names();
  for (const auto& [group, name] : names) table.titles.push_back(name);
  size_t line = 0;
  const auto& lines = text.lines();
  pattern.each_match(text.text(), [&](auto parts) {
    while (line + 1 < lines.size() && lines[line + 1].data() <= parts[0].data()) ++line;
    Cells& cells = table.rows.emplace_back(TextTable::Row{line}).cells;
    for (const auto& [group, name] : names)
      cells.emplace_back(trim(parts[static_cast<size_t>(group)]));
  });
  return table;
}

}  // namespace

FoundRows rows_of_tables(const ResultText& text, const RowFormat& format) {
  const auto tables =
      format.regex.empty()
          ? find_tables(text, [&](const Cells& titles) { return value_columns(titles, format); })
          : std::vector{table_of_matches(text, Regex(format.regex))};
  FoundRows found{.source = "its table"};
  for (const TextTable& table : tables) {
    const TableRows reader(text, table, format);
    Rows rows;
    reader.add_to(rows);
    const auto is_skipped = [](const ResultRow& row) { return row.loss && !row.loss->failed; };
    if (format.empty() && std::ranges::all_of(rows, is_skipped)) continue;
    if (found.unjudged.empty()) found.unjudged = reader.unjudged();
    const std::string heading(trim(join(table.headings, " ")));
    for (ResultRow& row : rows) {
      if (!heading.empty()) row.metric.settings[kTableHeading] = heading;
      found.rows.push_back(std::move(row));
    }
  }
  name_by_settings(found.rows, {kTableHeading});
  return found;
}

Cells titles_of_any_table(const ResultText& text) {
  const auto last_column = [](const Cells& titles) {
    return std::vector<size_t>(titles.empty() ? 0 : 1, titles.size() - 1);
  };
  for (const TextTable& table : find_tables(text, last_column)) {
    if (std::ranges::any_of(table.rows[0].cells,
                            [](const auto& cell) { return cell_figure(cell).has_value(); }))
      return table.titles;
  }
  return {};
}

}  // namespace kernelgate
