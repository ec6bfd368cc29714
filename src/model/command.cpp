#include "model/command.h"

#include "util/parsing/regex.h"
#include "util/text.h"

namespace kernelgate {
namespace {

/// The name in the `{name}` that starts the text, or nothing.
std::string leading_placeholder(std::string_view text) {
  static const Regex kName(R"(\A\{([A-Za-z_][\w-]*)\})");
  const auto found = text.starts_with('{') ? kName.captures(text) : std::vector<std::string>();
  return found.empty() ? "" : found[0];
}

/// Rewrites each placeholder as `replacement(name, text so far)`.
template <typename Replacement>
std::string substitute(std::string_view text, Replacement replacement) {
  std::string result;
  for (char previous = 0; !text.empty();) {
    const auto name = leading_placeholder(text);
    const auto escaped = text[0] == '{' ? leading_placeholder(text.substr(1)) : "";
    size_t used = 1;
    if (!escaped.empty() && text.substr(escaped.size() + 3).starts_with('}')) {
      result += text.substr(1, escaped.size() + 2);
      used = escaped.size() + 4;
    } else if (!name.empty() && previous != '$') {
      result += replacement(name, result);
      used = name.size() + 2;
    } else {
      result += text[0];
    }
    previous = text[used - 1];
    text.remove_prefix(used);
  }
  return result;
}

/// The quote that is open at the end of a script, or zero.
char open_quote(std::string_view script) {
  char quote = 0;
  for (size_t i = 0; i < script.size(); ++i) {
    const char c = script[i];
    if (c == '\\' && quote != '\'') {
      ++i;
    } else if (quote == 0 && c == '#' && (i == 0 || trim(script.substr(i - 1, 1)).empty())) {
      i = std::min(script.find('\n', i), script.size());
    } else if (quote == 0 && (c == '\'' || c == '"')) {
      quote = c;
    } else if (c == quote) {
      quote = 0;
    }
  }
  return quote;
}

}  // namespace

std::string value_in(const StringMap& map, const std::string& key, const std::string& fallback) {
  const auto found = map.find(key);
  return found == map.end() ? fallback : found->second;
}

std::string Command::text() const {
  return shell ? words.front() : shell_line(words);
}

std::vector<std::string> Command::arguments(const StringMap& values) const {
  const auto quoted_value = [&](const std::string& name, std::string_view before) {
    std::string value = value_in(values, name, "{" + name + "}");
    const std::string quoted = shell_quote(value);
    if (quoted == value) return value;
    const char quote = open_quote(before);
    return quote == 0 ? quoted : quote + quoted + quote;
  };
  if (shell) return {"sh", "-c", substitute(words.front(), quoted_value)};
  std::vector<std::string> result;
  for (const auto& word : words) result.push_back(expand(word, values));
  return result;
}

std::vector<std::string> placeholders(const std::string& text) {
  std::vector<std::string> found;
  substitute(text,
             [&](const std::string& name, std::string_view) { return found.emplace_back(name); });
  return found;
}

std::string expand(const std::string& text, const StringMap& values) {
  return substitute(text, [&](const std::string& name, std::string_view) {
    return value_in(values, name, "{" + name + "}");
  });
}

Command literal_script(const std::string& script) {
  return {literal_command({script}).words, true};
}

Command literal_command(const std::vector<std::string>& arguments) {
  static const Regex kPlaceholder(R"(\{[A-Za-z_][\w-]*\})");
  Command command;
  for (const auto& word : arguments)
    command.words.push_back(kPlaceholder.replace_all(word, R"({\0})"));
  return command;
}

}  // namespace kernelgate
