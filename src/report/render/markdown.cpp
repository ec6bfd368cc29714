#include <fmt/format.h>

#include "report/render/document.h"
#include "util/parsing/regex.h"
#include "util/text.h"
#include "util/unicode.h"

namespace kernelgate {
namespace {

/// A run of backticks that is longer than every run in the text.
std::string fence_for(std::string_view text, size_t shortest) {
  std::string fence(shortest, '`');
  while (contains(text, fence)) fence += '`';
  return fence;
}

std::string code_span(const std::string& text) {
  const std::string fence = fence_for(text, 1);
  const bool padded = fence.size() > 1 || (text.starts_with(' ') && !trim(text).empty());
  return fmt::format("{0}{1}{2}{1}{0}", fence, padded ? " " : "", text);
}

/// Backslashes don't stop GitHub from linking mentions, issues and addresses; a code span does.
bool reads_as_markup(std::string_view text) {
  static const Regex kMarkup(
      R"([\\`*<>\[\]@#&~$|]|(^|[^[:alnum:]])_|_($|[^[:alnum:]])|://|(?i:www\.|gh-\d)|:[\w+-]+:)");
  return kMarkup.found_in(text);
}

bool starts_a_block(std::string_view text) {
  static const Regex kStart(R"(\A(\s|([-+]|\d+[.)])(\s|\z)|[-=]{2}|/))");
  return kStart.found_in(text);
}

std::string inline_markdown(const Text& text) {
  // Neighbouring code spans are joined, because two spans that touch would read as one span with
  // backticks inside.
  std::vector<std::pair<bool, std::string>> parts;
  const auto add = [&](bool code, std::string_view part) {
    if (part.empty()) return;
    if (parts.empty() || parts.back().first != code) parts.emplace_back(code, "");
    parts.back().second += part;
  };
  for (const Span& span : resolved_spans(text)) {
    if (span.style != Span::Style::Prose) {
      add(span.style == Span::Style::Code || reads_as_markup(span.text) ||
              starts_a_block(span.text),
          span.text);
      continue;
    }
    std::string_view separator;
    for (const auto word : split(span.text, ' ')) {
      add(false, std::exchange(separator, " "));
      const size_t punctuation = word.find_last_not_of(".,;") + 1;
      add(reads_as_markup(word), word.substr(0, punctuation));
      add(false, word.substr(punctuation));
    }
  }
  std::string result;
  for (const auto& [code, part] : parts) result += code ? code_span(part) : part;
  return result;
}

/// Renders a text that starts a line. A zero-width space keeps the text from starting a Markdown
/// block.
std::string line_markdown(const Text& text) {
  const std::string line = inline_markdown(text);
  return starts_a_block(line) || line.starts_with("```") ? "&#8203;" + line : line;
}

struct MarkdownRenderer {
  std::string operator()(const Heading& heading) const {
    return fmt::format("{} {}\n", std::string(static_cast<size_t>(heading.level), '#'),
                       inline_markdown(heading.text));
  }
  std::string operator()(const Paragraph& paragraph) const {
    return line_markdown(paragraph.text) + "\n";
  }
  std::string operator()(const Waterfall& /*chart*/) const { return ""; }
  std::string operator()(const DotPlot& /*chart*/) const { return ""; }

  std::string operator()(const CodeBlock& code) const {
    const std::string text = log_safe(code.text);
    return fmt::format("{0}text\n{1}\n{0}\n", fence_for(text, 3), text);
  }

  std::string operator()(const List& list) const {
    std::string text;
    for (const Text& item : list.items) text += "- " + line_markdown(item) + "\n";
    return text;
  }

  std::string operator()(const Table& table) const {
    const auto line = [](const auto& cells) {
      std::string text = "|";
      for (const auto& cell : cells)
        text += " " + replace_all(inline_markdown(cell), "|", "\\|") + " |";
      return text + "\n";
    };
    std::string text = line(table.header) + "|";
    for (const char side : table.alignment) text += side == 'r' ? " ---: |" : " --- |";
    text += "\n";
    for (const auto& row : table.rows) text += line(row);
    return text;
  }

  std::string operator()(const Fold& fold) const {
    return fmt::format("<details>\n<summary>{}</summary>\n\n{}\n</details>\n", fold.summary,
                       render_blocks(fold.content, *this));
  }
};

}  // namespace

std::string render_markdown(const Document& document) {
  return log_safe(render_blocks(document, MarkdownRenderer()));
}

}  // namespace kernelgate
