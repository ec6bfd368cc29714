#include "report/render/document.h"

#include "util/text.h"
#include "util/unicode.h"

namespace kernelgate {
namespace {

constexpr size_t kLongestName = 200;
constexpr size_t kLongestProse = 1500;

Text styled(std::string_view text, Span::Style style) {
  Text result;
  if (!text.empty()) result.spans.push_back({shorten(printable(text), kLongestName), style});
  return text.size() > kLongestName ? standing_for(text, std::move(result)) : result;
}

bool is_blank(const Block& block) {
  if (const auto* list = std::get_if<List>(&block)) return list->items.empty();
  if (const auto* table = std::get_if<Table>(&block)) return table->rows.empty();
  const auto* fold = std::get_if<Fold>(&block);
  return fold != nullptr && fold->content.empty();
}

}  // namespace

std::string Text::plain() const {
  std::string text;
  for (const Span& span : spans) text += shorten(printable(span.text), kLongestProse);
  return text;
}

Text operator+(Text left, const Text& right) {
  left.spans.insert(left.spans.end(), right.spans.begin(), right.spans.end());
  return left;
}

Text name_text(std::string_view name) {
  return styled(name, Span::Style::Name);
}

Text code_text(std::string_view code) {
  return styled(code, Span::Style::Code);
}

Text standing_for(std::string_view full, Text label) {
  for (Span& span : label.spans) span.full = full;
  return label;
}

Text number_cell(std::optional<double> value, std::string (*format)(double)) {
  Text text = value ? format(*value) : Text();
  text.sort_key = value;
  return text;
}

Table without_empty_columns(Table table) {
  auto& rows = table.rows;
  for (auto column = std::ssize(table.header) - 1; column >= 0; --column) {
    if (std::ranges::any_of(rows, [&](const auto& row) {
          return std::ranges::any_of(row.begin()[column].spans,
                                     [](const Span& span) { return !span.text.empty(); });
        }))
      continue;
    table.header.erase(table.header.begin() + column);
    table.alignment.erase(table.alignment.begin() + column);
    for (auto& row : rows) row.erase(row.begin() + column);
  }
  return table;
}

void append(Document& document, Document more) {
  std::erase_if(more, is_blank);
  std::ranges::move(more, std::back_inserter(document));
}

std::vector<Span> resolved_spans(const Text& text) {
  std::vector<Span> spans;
  for (const Span& span : text.spans) {
    const std::string clean = shorten(printable(span.text), kLongestProse);
    const auto parts = split(clean, '`');
    if (span.style != Span::Style::Prose || parts.size() % 2 == 0 || contains(clean, "``")) {
      spans.push_back({clean, span.style, span.full});
      continue;
    }
    for (size_t i = 0; i < parts.size(); ++i) {
      if (!parts[i].empty())
        spans.push_back(
            {std::string(parts[i]), i % 2 == 0 ? Span::Style::Prose : Span::Style::Code});
    }
  }
  return spans;
}

}  // namespace kernelgate
