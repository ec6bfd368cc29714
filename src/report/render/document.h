#pragma once

// A document says what to show, in no particular format. All its text is plain: each renderer does
// its own escaping.

#include <algorithm>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace kernelgate {

/// As a limit on rows: no limit.
inline constexpr size_t kEverything = std::numeric_limits<size_t>::max();

struct Span {
  enum class Style {
    Prose,  ///< `Backticks` mark code.
    Name,   ///< Shown literally.
    Code,
  };

  std::string text;
  Style style = Style::Prose;
  std::string full;  ///< The name that `text` stands for, which a page shows, searches and copies.
};

struct Text {
  std::vector<Span> spans;
  std::optional<double> sort_key;  ///< The value by which a page sorts the cell.

  Text() = default;
  Text(std::string prose) : spans{{std::move(prose)}} {}  // NOLINT(*-explicit-*)
  Text(const char* prose) : spans{{prose}} {}             // NOLINT(*-explicit-*)

  [[nodiscard]] std::string plain() const;
};

Text operator+(Text left, const Text& right);
Text name_text(std::string_view name);
Text code_text(std::string_view code);
/// A label of a name or of code, which stands for `full`.
Text standing_for(std::string_view full, Text label);
/// A table cell that sorts by its value. Without a value, the cell is empty.
Text number_cell(std::optional<double> value, std::string (*format)(double));

struct Heading {
  int level = 2;
  Text text;
};

struct Paragraph {
  Text text;
};

struct List {
  std::vector<Text> items;
};

struct CodeBlock {
  std::string text;
};

struct Table {
  std::vector<std::string> header;
  std::string alignment;  ///< `l` or `r` for each column.
  /// When a page sorts them, a row that starts with "↳" stays under the row before it.
  std::vector<std::vector<Text>> rows;
  size_t totals = 0;  ///< The last rows, which stay last.
};

/// The table without the columns in which every cell is empty.
Table without_empty_columns(Table table);

/// A chart of steps that add up to a total. Only HTML draws charts.
struct Waterfall {
  struct Step {
    Text label;
    double ns = 0;
  };
  std::vector<Step> steps;
};

/// A chart of groups of values on one axis. Only HTML draws charts.
struct DotPlot {
  struct Group {
    std::string label;
    std::vector<double> values;
    bool is_reference = false;
  };
  std::string title;
  std::string unit;
  std::vector<Group> groups;
  std::optional<double> limit;  ///< The value at which the tolerance ends.
};

struct Fold;
using Block = std::variant<Heading, Paragraph, List, CodeBlock, Table, Waterfall, DotPlot, Fold>;
using Document = std::vector<Block>;

/// A section that readers can open and close. A terminal shows only `essential` folds.
struct Fold {
  /// Must not hold users' text, because Markdown does not escape the summary.
  std::string summary;
  Document content;
  bool essential = true;
};

/// Adds the blocks that have something to show: an empty list, table or fold is left out.
void append(Document& document, Document more);

/// The first items of a list, up to a limit.
template <typename Item>
std::span<const Item> at_most(size_t most, const std::vector<Item>& items) {
  return std::span(items).first(std::min(most, items.size()));
}

/// The spans, with prose split at its backticks.
std::vector<Span> resolved_spans(const Text& text);

/// Renders each block with `renderer`, and puts a blank line between the blocks that gave text.
template <typename Renderer>
std::string render_blocks(const Document& document, const Renderer& renderer) {
  std::string text;
  for (const Block& block : document) {
    const std::string part = std::visit(renderer, block);
    text += text.empty() || part.empty() ? part : "\n" + part;
  }
  return text;
}

/// Plain text that is safe in a terminal and in an Actions log.
std::string render_text(const Document& document);
/// GitHub's Markdown. Nothing in a text becomes markup, a link or a mention.
std::string render_markdown(const Document& document);
/// One HTML file that needs no network. Its tables can be searched and sorted.
std::string render_html(const Document& document);

}  // namespace kernelgate
