#include "util/parsing/csv.h"

#include <algorithm>

#include "util/error.h"
#include "util/parsing/numbers.h"
#include "util/text.h"
#include "util/unicode.h"

namespace kernelgate {
namespace {

constexpr size_t kMostTitleRows = 20;
constexpr size_t kMostLinesInRow = 100;

std::string_view unquoted(std::string_view field) {
  field = trim(field);
  const bool quoted = field.size() >= 2 && field.front() == '"' && field.back() == '"';
  return quoted ? field.substr(1, field.size() - 2) : field;
}

/// The distance from `begin` to the first separator outside quotes, or to `end`.
template <typename Iterator>
size_t field_length(Iterator begin, Iterator end, char separator) {
  bool quoted = false;
  Iterator at = begin;
  for (; at != end && (quoted || *at != separator); ++at) quoted = quoted != (*at == '"');
  return static_cast<size_t>(at - begin);
}

bool looks_like_formula(std::string_view text) {
  const size_t first = text.find_first_not_of("' ");
  return first != std::string_view::npos && contains("=+-@\t\r\n", text.substr(first, 1));
}

}  // namespace

std::vector<std::string_view> split_fields(std::string_view row, char separator) {
  std::vector<std::string_view> fields;
  while (true) {
    const size_t length = field_length(row.begin(), row.end(), separator);
    fields.push_back(unquoted(row.substr(0, length)));
    if (length == row.size()) return fields;
    row.remove_prefix(length + 1);
  }
}

std::string csv_cell(std::string_view text) {
  return fmt::format("\"{}{}\"", looks_like_formula(text) ? "'" : "",
                     replace_all(std::string(text), "\"", "\"\""));
}

std::string csv_cell_text(std::string_view cell) {
  if (cell.starts_with('\'') && looks_like_formula(cell)) cell.remove_prefix(1);
  return replace_all(std::string(cell), "\"\"", "\"");
}

CsvHeader::CsvHeader(std::string_view line) {
  separator_ =
      std::ranges::max({',', ';', '\t'}, {}, [&](char c) { return std::ranges::count(line, c); });
  for (const auto field : split_fields(line, separator_)) names_.emplace_back(trim(field));
}

std::optional<size_t> CsvHeader::find(std::string_view name) const {
  const auto key = [](std::string_view text) {
    std::string letters = lowercase(text);
    std::erase_if(letters, [](char c) { return c == ' ' || c == '_' || c == '-'; });
    return letters;
  };
  const auto found = std::ranges::find(names_, key(name), key);
  if (found == names_.end()) return std::nullopt;
  return found - names_.begin();
}

bool CsvHeader::has(const std::vector<std::string_view>& names) const {
  return std::ranges::all_of(names, [&](auto name) { return find(name).has_value(); });
}

CsvReader::CsvReader(const fs::path& path, std::string_view key_column, bool key_is_free_text)
    : input_(path) {
  file_ = path;
  while (!header_.find(key_column)) {
    const auto line = input_.read_line();
    if (!line || input_.line_number() > kMostTitleRows) {
      throw Error("{}: no header row with a column '{}'", input_.name(), key_column);
    }
    header_line_ = *line;
    header_ = CsvHeader(*line);
  }
  row_line_ = input_.line_number();
  if (key_is_free_text) free_text_ = header_.find(key_column);
  fields_.resize(header_.names().size());
}

size_t CsvRow::column(std::string_view name) const {
  const auto found = header_.find(name);
  if (!found) fail(fmt::format("the header has no column '{}'", name));
  return *found;
}

bool CsvRow::holds_nothing(std::string_view line) const {
  return line.find_first_not_of(",;\t\" ") == std::string_view::npos || line == header_line_;
}

bool CsvReader::next() {
  auto line = input_.read_line();
  while (line && holds_nothing(*line)) line = input_.read_line();
  if (!line) return false;
  row_line_ = input_.line_number();
  if (split(*line)) return true;

  joined_row_ = *line;
  while (input_.line_number() < row_line_ + kMostLinesInRow && (line = input_.read_line())) {
    // A line that is a row by itself means that the line before it is damaged, not continued.
    if (split(*line)) break;
    joined_row_.append("\n").append(*line);
    if (contains(joined_row_, "\"") && split(joined_row_)) return true;
  }
  fail(fmt::format(
      "the row does not have the header's {} columns; the file is {}", fields_.size(),
      line || !ends_without_newline() ? "damaged" : "cut off, as when its writer is killed"));
}

bool CsvRow::split(std::string_view row) {
  const char separator = header_.separator();
  if (!free_text_) {
    auto fields = split_fields(row, separator);
    if (fields.size() != fields_.size()) return false;
    fields_ = std::move(fields);
    return true;
  }
  for (size_t i = 0; i < *free_text_; ++i) {
    const size_t length = field_length(row.begin(), row.end(), separator);
    if (length == row.size()) return false;
    fields_[i] = unquoted(row.substr(0, length));
    row.remove_prefix(length + 1);
  }
  for (size_t i = fields_.size() - 1; i > *free_text_; --i) {
    const size_t length = field_length(row.rbegin(), row.rend(), separator);
    if (length == row.size()) return false;
    fields_[i] = unquoted(row.substr(row.size() - length));
    row.remove_suffix(length + 1);
  }
  row = trim(row);
  std::string_view text = unquoted(row);
  if (row.starts_with('"') && text.size() == row.size()) return false;
  // Quotes that all come in pairs were escaped by a spreadsheet; other quotes are raw.
  if (contains(text, "\"") && !contains(replace_all(std::string(text), "\"\"", ""), "\"")) {
    text = unescaped_text_ = replace_all(std::string(text), "\"\"", "\"");
  }
  fields_[*free_text_] = text;
  return true;
}

uint64_t CsvRow::integer(size_t column) const {
  std::string_view field = fields_[column];
  if (const auto value = parse_unsigned(field)) return *value;
  field = trim(field);
  // rocprof-compute averages the timestamps of its passes.
  const size_t point = field.find('.');
  const auto whole = parse_unsigned(field.substr(0, point));
  const auto fraction =
      point == std::string_view::npos ? 0 : parse_unsigned(field.substr(point + 1));
  constexpr uint64_t kFractionIsNegligible = 1'000'000'000'000;
  if (whole && fraction && (*fraction == 0 || *whole > kFractionIsNegligible)) return *whole;
  const bool rounded = contains(lowercase(field), "e+");
  fail(fmt::format("{} is '{}', {}", header_.names()[column], shorten(field, 40),
                   rounded ? "which a spreadsheet has rounded; use the original file"
                           : "not a whole number from 0 to 2^64-1"));
}

double CsvRow::number(size_t column) const {
  std::string field(fields_[column]);
  if (header_.separator() == ';') field = replace_all(field, ",", ".");
  const auto value = parse_number(field);
  if (!value)
    fail(fmt::format("{} is '{}', not a number", header_.names()[column], shorten(field, 40)));
  return *value;
}

std::optional<uint64_t> CsvRow::optional_integer(std::optional<size_t> column) const {
  if (!column || fields_[*column].empty()) return std::nullopt;
  return integer(*column);
}

void CsvRow::fail(std::string_view cause) const {
  throw Error("{}:{}: {}", file_, row_line_, cause);
}

}  // namespace kernelgate
