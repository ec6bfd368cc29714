#include "capture/results/tables.h"

#include <fmt/format.h>

#include <algorithm>

#include "util/parsing/csv.h"
#include "util/parsing/regex.h"
#include "util/text.h"

namespace kernelgate {
namespace {

/// Spaces separate in two ways: only gaps of several do, or every space does.
constexpr char kGap = 'g';
constexpr char kSpace = ' ';
constexpr std::array kSeparators{'|', '\t', ';', ',', kGap, kSpace};
constexpr size_t kLongestTableLine = 1 << 16;

bool is_rule(std::string_view line) {
  static const Regex kRule(R"(\A[\s|+:,;]*([-=_~\x{2500}-\x{257F}][\s|+:]*){3,}\z)");
  return kRule.found_in(line);
}

bool is_blank_row(std::string_view line) {
  return line.find_first_not_of(" \t,;|\"") == std::string_view::npos;
}

/// A unit, an error or a remark in brackets belongs to the word before it.
Cells words_as_cells(std::string_view line) {
  static const Regex kCell(
      R"((?:\([^()]*\)|\[[^\[\]]*\]|\S)+(?: (?:\([^()\d]*\)|\[[^\[\]\d]*\]|(?:±|\+/-) \S+|(?:[nuµμm]?s|%|\S+/s|[KMGTP]FLOPS)(?: |\z)))?)");
  Cells cells;
  kCell.each_match(line, [&](auto parts) { cells.emplace_back(trim(parts[0])); });
  return cells;
}

Cells cells_of(std::string_view line, char separator) {
  static const Regex kGapCell(R"(\S+(?: \S+)*)");
  static const Regex kBar(R"([│┃║])");
  if (separator == kSpace) return words_as_cells(line);
  Cells cells;
  if (separator == kGap) {
    kGapCell.each_match(line, [&](auto parts) { cells.emplace_back(parts[0]); });
  } else if (separator == '|') {
    // What stands before the first bar of a framed table is a logger's prefix.
    const std::string plain = kBar.replace_all(trim(line), "|");
    for (const auto cell : split(plain, '|'))
      cells.emplace_back(trim(replace_all(replace_all(std::string(cell), "**", ""), "`", "")));
    if (plain.size() > 1 && plain.ends_with('|')) cells = {cells.begin() + 1, cells.end() - 1};
  } else {
    for (const auto cell : split_fields(line, separator)) cells.push_back(csv_cell_text(cell));
  }
  return cells;
}

bool is_figure(const std::string& cell) {
  return cell_figure(cell).has_value();
}

bool is_summary(std::string_view line) {
  static const Regex kSummary(R"((?i)\A\W*(total|sum|mean|average|avg|geo|done|finished))");
  return kSummary.found_in(line);
}

class TableFinder {
 public:
  TableFinder(const ResultText& text, const ValueFinder& values_of)
      : text_(text), values_of_(values_of) {}

  std::vector<TextTable> tables() && {
    for (; at_ < text_.lines().size(); ++at_) {
      const std::string_view line = text_.lines()[at_];
      if (is_blank_row(line) || line.size() > kLongestTableLine || is_rule(line)) continue;
      const bool is_table_line = start_table(line) || (is_open_ && add_row(line));
      if (!is_table_line) note_heading(trim(line));
      follows_table_ = is_table_line;
    }
    std::erase_if(tables_, [](const TextTable& table) { return table.rows.empty(); });
    return std::move(tables_);
  }

 private:
  void note_heading(std::string_view line) {
    static const Regex kHeading(R"(\A(?:(#{1,6}) +(.{1,200})|([\w.-]{1,200}):)\z)");
    const auto parts = kHeading.captures(line);
    if (parts.empty()) return;
    headings_.resize(std::max<size_t>(parts[0].size(), 1));
    headings_.back() = parts[1] + parts[2];
  }

  [[nodiscard]] std::string_view next_row() const {
    constexpr size_t kReach = 20;
    const auto& lines = text_.lines();
    for (size_t i = at_ + 1; i < std::min(lines.size(), at_ + kReach); ++i) {
      if (!is_blank_row(lines[i]) && !is_rule(lines[i]) && !trim(lines[i]).starts_with("--"))
        return lines[i];
    }
    return {};
  }

  /// The line's cells, if there is one for each title.
  static std::optional<Cells> fitted(std::string_view line, const TextTable& table) {
    const size_t width = table.titles.size();
    const bool by_spaces = table.separator == kGap || table.separator == kSpace;
    for (const char separator :
         by_spaces ? std::vector{kGap, kSpace} : std::vector{table.separator}) {
      Cells cells = cells_of(line, separator);
      while (cells.size() > width && cells.back().empty()) cells.pop_back();
      if (cells.size() == width) return cells;
    }
    return std::nullopt;
  }

  bool start_table(std::string_view line) {
    static const Regex kNumber(R"((\A|[\s|,;"])[-+]?\d[\d.,]*([eE][-+]?\d+)?([\s|,;"]|\z))");
    if (kNumber.found_in(line.substr(line.find('|') + 1))) return false;
    for (const char separator : kSeparators) {
      TextTable table{cells_of(line, separator), {}, headings_, separator};
      const bool by_spaces = separator == kGap || separator == kSpace;
      if (table.titles.size() < 2 || values_of_(table.titles).empty()) continue;
      if (!by_spaces && std::ranges::count(table.titles, "-") > 0) continue;  // A row of units.
      // pandas prints an index that has no title.
      if (by_spaces && !fitted(next_row(), table)) table.titles.insert(table.titles.begin(), "");
      const auto first = fitted(next_row(), table);
      if (by_spaces && (!first || std::ranges::none_of(*first, is_figure))) continue;
      if (by_spaces && table.titles.back() == "\\")
        text_.fail(at_, "pandas wrapped this table; print it with to_string()");
      values_ = values_of_(table.titles);
      tables_.push_back(std::move(table));
      return is_open_ = true;
    }
    return false;
  }

  [[nodiscard]] bool is_like_last_row(const Cells& cells) const {
    const auto& rows = tables_.back().rows;
    return !rows.empty() && std::ranges::equal(cells, rows.back().cells, {}, is_figure, is_figure);
  }

  /// An aligned row may have a remark after it, or a log's words or a long name before it.
  [[nodiscard]] std::optional<Cells> without_extra_words(std::string_view line) const {
    const Cells all = words_as_cells(line);
    const auto width = std::ssize(tables_.back().titles);
    if (std::ssize(all) <= width || is_summary(line)) return std::nullopt;
    Cells first(all.begin(), all.begin() + width);
    Cells last(all.end() - width, all.end());
    if (!is_figure(last[0])) last[0] = join({all.begin(), all.end() - width + 1}, " ");
    for (const Cells* cells : {&first, &last}) {
      if (is_like_last_row(*cells) &&
          (follows_table_ || std::ranges::count_if(*cells, is_figure) > 1))
        return *cells;
    }
    return std::nullopt;
  }

  bool add_row(std::string_view line) {
    TextTable& table = tables_.back();
    const bool by_spaces = table.separator == kGap || table.separator == kSpace;
    auto cells = fitted(line, table);
    if (by_spaces && (!cells || !is_like_last_row(*cells))) {
      if (auto trimmed = without_extra_words(line)) cells = std::move(trimmed);
    }
    if (!cells) {
      if (follows_table_) refuse_if_ragged(line, table);
      return false;
    }
    if (std::ranges::count(*cells, "...") > 0)
      text_.fail(at_, "pandas left out part of this table; print it with to_string()");
    const auto has_value = [&](size_t column) {
      return is_figure((*cells)[column]) || tells_of_failure((*cells)[column]);
    };
    if (std::ranges::none_of(values_, has_value)) {
      const auto& lines = text_.lines();
      const bool has_figures = std::ranges::any_of(*cells, is_figure);
      const bool is_set_off =
          is_blank_row(lines[at_ - 1]) || (at_ + 1 < lines.size() && is_rule(lines[at_ + 1]));
      // The header of another table ends this one.
      if (!has_figures && (is_set_off || (!by_spaces && !follows_table_))) return is_open_ = false;
      if (!follows_table_ || (by_spaces && !has_figures)) return false;
    }
    table.rows.push_back({at_, *cells});
    return true;
  }

  void refuse_if_ragged(std::string_view line, const TextTable& table) const {
    const Cells cells = cells_of(line, table.separator == kGap ? kSpace : table.separator);
    const auto figures = static_cast<size_t>(std::ranges::count_if(cells, is_figure));
    if (cells.size() < 2 || 2 * figures < cells.size() || is_summary(line) ||
        (2 * cells.size() <= table.titles.size() && at_ + 2 < text_.lines().size()))
      return;
    text_.fail(at_, fmt::format("this row has {}, and its header has {}. {}",
                                count_of(cells.size(), "cell"), table.titles.size(),
                                table.separator == ',' && cells.size() > table.titles.size()
                                    ? "Quote the cells that hold a comma"
                                    : "Print the table as CSV or Markdown, with every cell"));
  }

  const ResultText& text_;
  const ValueFinder& values_of_;
  std::vector<TextTable> tables_;
  std::vector<std::string> headings_;
  std::vector<size_t> values_;  ///< Of the last table.
  size_t at_ = 0;
  bool is_open_ = false;        ///< The last table may get more rows.
  bool follows_table_ = false;  ///< The last line that held anything was a header or a row.
};

/// pandas saves a table by default as an object of columns, which each have the same labels.
std::optional<TextTable> table_of_columns(const JsonDocument& object) {
  TextTable table{.titles = {""}, .separator = '{'};
  for (const auto& [title, column] : object.members()) {
    const auto cells = column.members();
    for (size_t i = 0; table.titles.size() == 1 && i < cells.size(); ++i)
      table.rows.push_back({0, {cells[i].first}});
    const auto label = [](const TextTable::Row& row) { return row.cells[0]; };
    if (cells.empty() ||
        !std::ranges::equal(
            cells, table.rows, {}, [](const auto& cell) { return cell.first; }, label))
      return std::nullopt;
    table.titles.push_back(title);
    for (size_t i = 0; i < cells.size(); ++i)
      table.rows[i].cells.push_back(cells[i].second.spelling(""));
  }
  return table;
}

/// Neighbouring objects with the same fields are a table. An object may also hold a list of them.
void add_json_tables(std::vector<TextTable>& tables, const std::vector<JsonDocument>& objects,
                     const ValueFinder& values_of, bool looks_inside) {
  for (const JsonDocument& object : objects) {
    if (auto table = table_of_columns(object); table && !values_of(table->titles).empty()) {
      tables.push_back(std::move(*table));
      continue;
    }
    TextTable::Row row;
    Cells titles;
    for (auto& [title, cell] : flat_fields(object)) {
      titles.push_back(std::move(title));
      row.cells.push_back(std::move(cell));
    }
    const size_t before = tables.size();
    for (const auto& [key, member] : object.members()) {
      if (looks_inside) add_json_tables(tables, member.items(), values_of, false);
    }
    const bool continues = !tables.empty() && tables.back().titles == titles;
    if (tables.size() > before || (!continues && values_of(titles).empty())) continue;
    if (!continues) tables.push_back({.titles = std::move(titles), .separator = '{'});
    tables.back().rows.push_back(std::move(row));
  }
}

}  // namespace

std::vector<TextTable> find_tables(const ResultText& text, const ValueFinder& values_of) {
  std::vector<TextTable> tables;
  add_json_tables(tables, text.objects(), values_of, true);
  const bool has_json = !tables.empty() && (tables.size() > 1 || tables[0].rows.size() > 1);
  if (has_json) return tables;
  // A lone object may as well be the settings that a program prints before its table.
  auto printed = TableFinder(text, values_of).tables();
  return printed.empty() ? tables : printed;
}

std::optional<CellFigure> cell_figure(std::string_view cell) {
  static const Regex kFigure(
      R"(\A([-+]?\.?\d[\d.,]*(?:[eE][-+]?\d+)?) ?([\pL%/]*)(?: ?(?:±|\+/-|\().*)?\z)");
  static const Regex kThousands(R"((\d)[ '’\x{A0}\x{202F}](\d{3})\b)");
  auto parts = kFigure.captures(trim(cell));
  if (parts.empty())
    parts = kFigure.captures(
        kThousands.replace_all(kThousands.replace_all(trim(cell), "\\1\\2"), "\\1\\2"));
  return parts.empty() ? std::nullopt : std::optional(CellFigure{parts[0], parts[1]});
}

bool tells_of_failure(std::string_view cell) {
  static const Regex kFailure(
      R"((?i)\A\W*(nan|inf(inity)?|div/0|err|error|fail(ed|ure)?|oom|out of memory|timeout|crash(ed)?)\b)");
  return kFailure.found_in(cell);
}

}  // namespace kernelgate
