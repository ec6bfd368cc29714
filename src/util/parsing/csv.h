#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "util/io/input.h"

namespace kernelgate {

/// The column names of a CSV file, matched without regard to case, spaces, dashes and underscores.
class CsvHeader {
 public:
  CsvHeader() = default;
  /// The separator is the most frequent of comma, semicolon and tab.
  explicit CsvHeader(std::string_view line);

  [[nodiscard]] std::optional<size_t> find(std::string_view name) const;
  [[nodiscard]] bool has(const std::vector<std::string_view>& names) const;
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] char separator() const { return separator_; }

 private:
  std::vector<std::string> names_;
  char separator_ = ',';
};

/// One row at a time of CSV whose writer may escape nothing.
///
/// One column can be free text. The columns to its left are read from the row's start, and the
/// columns to its right from the row's end, so the free text may hold raw quotes, separators and
/// line breaks.
/// Every error names the file and the line.
class CsvRow {
 public:
  /// Whether the line is blank, or repeats the header.
  [[nodiscard]] bool holds_nothing(std::string_view line) const;
  /// Splits a line into cells, which point into it. Returns false unless it has the header's
  /// columns.
  bool split(std::string_view row);

  [[nodiscard]] const CsvHeader& header() const { return header_; }
  /// Throws Error if there is no such column.
  [[nodiscard]] size_t column(std::string_view name) const;

  [[nodiscard]] std::string_view text(size_t column) const { return fields_[column]; }
  [[nodiscard]] uint64_t integer(size_t column) const;
  [[nodiscard]] double number(size_t column) const;
  /// Returns nothing if the file lacks the column or the cell is empty.
  [[nodiscard]] std::optional<uint64_t> optional_integer(std::optional<size_t> column) const;

  [[nodiscard]] size_t line() const { return row_line_; }
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  friend class CsvReader;

  std::string file_;
  CsvHeader header_;
  std::string header_line_;
  std::optional<size_t> free_text_;
  std::vector<std::string_view> fields_;
  std::string unescaped_text_;
  size_t row_line_ = 0;
};

class CsvReader : public CsvRow {
 public:
  /// Skips title rows: the header is the first line with a column named `key_column`.
  CsvReader(const fs::path& path, std::string_view key_column, bool key_is_free_text = true);

  /// Moves to the next row that holds something.
  bool next();
  [[nodiscard]] bool ends_without_newline() const { return input_.line_unterminated(); }

 private:
  Input input_;
  std::string joined_row_;
};

/// The cells of a row, trimmed and without their outer quotes.
std::vector<std::string_view> split_fields(std::string_view row, char separator);

/// Quotes a cell, and puts an apostrophe before what a spreadsheet would take for a formula.
std::string csv_cell(std::string_view text);

/// Undoes `csv_cell`, for a cell without its outer quotes.
std::string csv_cell_text(std::string_view cell);

}  // namespace kernelgate
