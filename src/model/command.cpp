#include "model/command.h"

#include "util/error.h"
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
  constexpr size_t kLongest = size_t{8} << 20U;
  if (!contains(text, "{")) return std::string(text);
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
      if (result.size() > kLongest)
        throw Error("with {{{}}} filled in, a text exceeds the limit of {} MB", name,
                    kLongest >> 20U);
    } else {
      result += text[0];
    }
    previous = text[used - 1];
    text.remove_prefix(used);
  }
  return result;
}

}  // namespace

std::string value_in(const StringMap& map, const std::string& key, const std::string& fallback) {
  const auto found = map.find(key);
  return found == map.end() ? fallback : found->second;
}

std::string Command::text() const {
  return shell ? words.front() : shell_line(words);
}

std::vector<std::string> Command::arguments(const StringMap& values,
                                            const SyntaxCheck& parses) const {
  if (shell) {
    std::vector<std::string> texts;
    std::vector<std::string> filled;
    size_t end = 0;
    const std::string whole =
        substitute(words.front(), [&](const std::string& name, std::string_view before) {
          texts.emplace_back(before.substr(end));
          end =
              before.size() + filled.emplace_back(value_in(values, name, "{" + name + "}")).size();
          return filled.back();
        });
    texts.push_back(whole.substr(end));
    return {"sh", "-c", script_with_values(texts, filled, parses)};
  }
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
