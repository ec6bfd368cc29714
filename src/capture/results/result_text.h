#pragma once

#include <string>
#include <vector>

#include "model/command.h"
#include "model/metric.h"
#include "util/parsing/json_document.h"

namespace kernelgate {

/// What a benchmark printed or wrote, without colours, loggers' prefixes and odd line ends.
class ResultText {
 public:
  /// `name` is what errors call the text.
  ResultText(std::string_view text, std::string name);
  ResultText(const ResultText&) = delete;
  ResultText& operator=(const ResultText&) = delete;
  ~ResultText() = default;

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] const std::vector<std::string_view>& lines() const { return lines_; }
  /// The JSON objects that stand on lines of their own, alone or in lists. Throws Error if such a
  /// value is damaged.
  [[nodiscard]] std::vector<JsonDocument> objects() const;

  /// `line` counts from 0.
  [[noreturn]] void fail(size_t line, std::string_view cause) const;

 private:
  std::string name_;
  std::string text_;
  std::vector<std::string_view> lines_;
};

/// An object's fields as text. A nested field is "outer.inner", and a list of sizes is "16x64".
std::vector<std::pair<std::string, std::string>> flat_fields(const JsonDocument& object);

using Rows = std::vector<ResultRow>;

struct FoundRows {
  Rows rows;
  std::string source;                 ///< What they are the rows of, such as "its table".
  std::vector<std::string> unjudged;  ///< Columns of numbers whose titles show no time or rate.
};

/// A row that has failed unless its value is above zero.
ResultRow row_with(Metric metric, std::optional<double> value);

/// Adds to the names of rows that share one the settings in which they differ, in the order given.
void name_by_settings(Rows& rows, const std::vector<std::string>& order);

/// Numbers the rows that still share a name, from the second on.
void keep_apart(Rows& rows);

}  // namespace kernelgate
