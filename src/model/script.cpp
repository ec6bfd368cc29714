#include "model/script.h"

#include <fmt/format.h>

#include "util/parsing/regex.h"
#include "util/text.h"

namespace kernelgate {
namespace {

/// A syntax error wherever the shell expands, and plain text elsewhere.
constexpr const char* kProbe = " $(;;)";

/// A syntax error outside of quotes, comments and here-documents.
constexpr const char* kBareProbe = " ;;; ";

/// The place of one value in a script whose other values are plain words.
class ValuePlace {
 public:
  ValuePlace(std::string before, std::string after, const SyntaxCheck& parses)
      : before_(std::move(before)), after_(std::move(after)), parses_(parses) {}

  [[nodiscard]] bool is_in_single_quotes() const {
    return contains(before_, "'") && accepts(kProbe) && !accepts(fmt::format("'{}'", kProbe));
  }

  /// The value, in quotes if the place is in a here-document that goes to a shell, which reads the
  /// value again.
  [[nodiscard]] std::string for_its_reader(const std::string& value) const {
    static const Regex kShell(R"((^|[\s|;&(`/"'])(ba|da|k|s|z)?sh($|[\s<>|;&)`"']))");
    if (!contains(before_, "<<") || !accepts("'\"")) return value;
    const std::string_view opening = opening_line();
    if (!kShell.found_in(opening)) return value;
    const ValuePlace inner = in_document_of(opening);
    for (const char* quote : {"\"", "'"}) {
      if (inner.accepts(kBareProbe) && !inner.accepts(fmt::format("{0}{1}{0}", quote, kBareProbe)))
        return fmt::format("{0}{1}{0}", quote, shell_quote(value));
    }
    return shell_quote(value);
  }

  /// Whether the place is in a here-document without expansion, and `text` cannot end that.
  [[nodiscard]] bool is_verbatim_for(const std::string& text) const {
    if (!contains(before_, "<<") || (contains(before_, "`") && contains(text, "`")) ||
        !accepts(kProbe))
      return false;
    // Bash finds no error in any here-document before it runs it.
    if (parses_(fmt::format(": <<E\n{}\nE\n", kProbe))) return false;
    std::string lines;
    for (const auto line : split(text, '\n')) {
      if (!accepts(lines.append(line).append("\n") + kProbe)) return false;
    }
    return true;
  }

 private:
  /// The last line before the place that opens a here-document, as a part of `before_`.
  [[nodiscard]] std::string_view opening_line() const {
    std::string_view opening;
    for (const auto line : split(before_, '\n')) {
      if (!contains(line, "<<")) continue;
      const auto start = static_cast<size_t>(line.data() - before_.data());
      if (opening.empty() || !parses_(fmt::format("{}{}\n{}x{}", before_.substr(0, start),
                                                  kBareProbe, before_.substr(start), after_)))
        opening = line;
    }
    return opening;
  }

  /// The same place in the script that the here-document delivers.
  [[nodiscard]] ValuePlace in_document_of(std::string_view opening) const {
    static const Regex kDelimiter(R"(<<-?\s*["'\\]?([\w.-]+))");
    static const Regex kEscape(R"(\\([$`\\]))");
    const auto start = static_cast<size_t>(opening.data() - before_.data()) + opening.size();
    const Regex ending(R"(\n\t*)" + regex_quote(kDelimiter.last_capture(opening).value_or("")) +
                       R"($(?s:.*))");
    const std::string head = before_.substr(start);
    const std::string tail = ending.replace_all(after_, "");
    if (is_verbatim_for("x")) return {head, tail, parses_};
    return {kEscape.replace_all(head, R"(\1)"), kEscape.replace_all(tail, R"(\1)"), parses_};
  }

  [[nodiscard]] bool accepts(const std::string& text) const {
    return parses_ && parses_(before_ + text + after_);
  }

  std::string before_;
  std::string after_;
  const SyntaxCheck& parses_;
};

}  // namespace

std::string script_with_values(const std::vector<std::string>& texts,
                               const std::vector<std::string>& values, const SyntaxCheck& parses) {
  std::string assignments;
  std::string script = texts.front();
  const auto spelled = [&](size_t index) {
    std::string value = values[index];
    if (shell_quote(value) == value) return value;
    const auto next = texts.begin() + static_cast<ptrdiff_t>(index) + 1;
    const ValuePlace place(join({texts.begin(), next}, "x"), join({next, texts.end()}, "x"),
                           parses);
    const bool single_quoted = place.is_in_single_quotes();
    if (!single_quoted) value = place.for_its_reader(value);
    if (!single_quoted && place.is_verbatim_for(value)) return value;
    const std::string name = fmt::format("kernelgate_{}", index + 1);
    assignments += fmt::format("{}={}; ", name, shell_quote(value));
    // The second form is one word both inside and outside double quotes.
    return single_quoted ? fmt::format(R"('"${}"')", name)
                         : fmt::format(R"(${{{0}+"${0}"}})", name);
  };
  for (size_t i = 0; i < values.size(); ++i) script.append(spelled(i)).append(texts[i + 1]);
  return assignments + script;
}

}  // namespace kernelgate
