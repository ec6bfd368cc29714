#include "model/script.h"

#include <fmt/format.h>

#include "util/parsing/regex.h"
#include "util/text.h"

namespace kernelgate {
namespace {

/// A syntax error wherever the shell expands, and plain text elsewhere.
constexpr const char* kProbe = " $(;;)";

/// The place of one value in a script whose other values are plain words.
class ValuePlace {
 public:
  ValuePlace(const std::vector<std::string>& texts, size_t index, const SyntaxCheck& parses)
      : before_(join({texts.begin(), texts.begin() + static_cast<ptrdiff_t>(index) + 1}, "x")),
        after_(join({texts.begin() + static_cast<ptrdiff_t>(index) + 1, texts.end()}, "x")),
        parses_(parses) {}

  [[nodiscard]] bool is_in_single_quotes() const {
    return contains(before_, "'") && accepts(kProbe) && !accepts(fmt::format("'{}'", kProbe));
  }

  /// Whether the place is in a here-document that goes to a shell, which reads the value again.
  [[nodiscard]] bool feeds_a_shell() const {
    static const Regex kToShell(R"(\b(ba|da|k|s|z)?sh\b.*<<|<<.*\b(ba|da|k|s|z)?sh\b)");
    return kToShell.found_in(before_) && accepts("'\"");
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
    const ValuePlace place(texts, index, parses);
    const bool single_quoted = place.is_in_single_quotes();
    if (!single_quoted && place.feeds_a_shell()) value = shell_quote(value);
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
