#include <algorithm>
#include <utility>

#include "report/render/document.h"
#include "util/text.h"
#include "util/unicode.h"

namespace kernelgate {
namespace {

constexpr size_t kLineWidth = 100;

/// Breaks at spaces, and indents the lines after the first.
std::string wrapped(const std::string& text, std::string_view indent) {
  std::string result;
  size_t column = 0;
  for (const auto word : split(text, ' ')) {
    if (column > indent.size() && column + 1 + display_width(word) > kLineWidth) {
      result += "\n";
      result += indent;
      column = indent.size();
    } else if (!result.empty()) {
      result += ' ';
      ++column;
    }
    result += word;
    column += display_width(word);
  }
  return result + "\n";
}

using Lines = std::vector<std::vector<std::string>>;

std::vector<size_t> column_widths(const Lines& lines) {
  std::vector<size_t> widths(lines.front().size());
  for (const auto& line : lines) {
    for (size_t i = 0; i < line.size(); ++i)
      widths[i] = std::max(widths[i], display_width(line[i]));
  }
  return widths;
}

/// Empties each last cell that would make its line too wide, and returns the removed texts by line.
std::vector<std::string> take_long_remarks(Lines& lines) {
  constexpr size_t kShort = 28;
  size_t start = 0;
  const auto widths = column_widths(lines);
  for (size_t i = 0; i + 1 < widths.size(); ++i) start += widths[i] + 2;
  std::vector<std::string> remarks;
  for (auto& line : lines) {
    const size_t width = display_width(line.back());
    remarks.push_back(width > kShort && start + width > kLineWidth ? std::exchange(line.back(), "")
                                                                   : "");
  }
  return remarks;
}

struct TextRenderer {
  std::string operator()(const Heading& heading) const { return heading.text.plain() + "\n"; }
  std::string operator()(const Paragraph& paragraph) const {
    return wrapped(paragraph.text.plain(), "");
  }
  std::string operator()(const CodeBlock& code) const {
    return "    " + replace_all(code.text, "\n", "\n    ") + "\n";
  }
  std::string operator()(const Waterfall& /*chart*/) const { return ""; }
  std::string operator()(const DotPlot& /*chart*/) const { return ""; }

  std::string operator()(const List& list) const {
    std::string text;
    for (const Text& item : list.items) text += wrapped("- " + item.plain(), "  ");
    return text;
  }

  std::string operator()(const Table& table) const {
    std::vector<std::vector<std::string>> lines{table.header};
    for (const auto& row : table.rows) {
      auto& line = lines.emplace_back();
      for (const Text& cell : row) line.push_back(cell.plain());
    }
    const auto below = table.alignment.at(table.header.size() - 1) == 'l'
                           ? take_long_remarks(lines)
                           : std::vector<std::string>(lines.size());
    const auto widths = column_widths(lines);
    auto& rule = *lines.emplace(lines.begin() + 1);
    for (const size_t width : widths) rule.emplace_back(width, '-');

    std::string text;
    for (size_t row = 0; row < lines.size(); ++row) {
      auto& line = lines[row];
      for (size_t i = 0; i < line.size(); ++i) {
        line[i].insert(table.alignment[i] == 'r' ? 0 : line[i].size(),
                       widths[i] - display_width(line[i]), ' ');
      }
      text += join(line, "  ");
      text.erase(text.find_last_not_of(' ') + 1);
      text += '\n';
      if (row > 1 && !below[row - 1].empty()) text += "    " + wrapped(below[row - 1], "    ");
    }
    return text;
  }

  std::string operator()(const Fold& fold) const {
    return fold.essential ? fold.summary + ":\n" + render_blocks(fold.content, *this) : "";
  }
};

}  // namespace

std::string render_text(const Document& document) {
  return log_safe(render_blocks(document, TextRenderer()));
}

}  // namespace kernelgate
