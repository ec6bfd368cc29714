#pragma once

// Finds tables among other output: Markdown, CSV, columns aligned by spaces, and JSON records.

#include <functional>

#include "capture/results/result_text.h"

namespace kernelgate {

using Cells = std::vector<std::string>;

struct TextTable {
  struct Row {
    size_t line = 0;
    Cells cells;  ///< One for each title.
  };

  Cells titles;
  std::vector<Row> rows;
  std::vector<std::string> headings;  ///< The latest heading of each level above the table.
  char separator = ' ';
};

/// Which columns under these titles hold measurements. None means that the line is no header.
using ValueFinder = std::function<std::vector<size_t>(const Cells& titles)>;

/// Other lines may stand between the rows. Throws Error for a row that does not fit its header.
std::vector<TextTable> find_tables(const ResultText& text, const ValueFinder& values_of);

/// A cell such as "1.5 ms" or "12.3 ± 0.1".
struct CellFigure {
  std::string number;  ///< As it is spelled.
  std::string unit;
};
std::optional<CellFigure> cell_figure(std::string_view cell);

/// Whether a cell says that its measurement failed.
bool tells_of_failure(std::string_view cell);

}  // namespace kernelgate
