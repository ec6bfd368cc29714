#include "runner/base/script_words.h"

#include <algorithm>
#include <set>
#include <utility>

#include "runner/base/code_files.h"
#include "runner/process/environment.h"
#include "util/parsing/regex.h"

namespace kernelgate {
namespace {

/// Empty unless the file is a shell script.
std::string text_of_script(const fs::path& file) {
  constexpr uintmax_t kLargest = 256 << 10;
  static const Regex kShell(R"(\b(ba|da|z|k)?sh\b)");
  std::error_code absent;
  if (fs::file_size(file, absent) > kLargest || absent ||
      (file.extension() != ".sh" && !kShell.found_in(shebang_of(file))))
    return "";
  try {
    return read_file(file);
  } catch (const std::runtime_error&) {
    return "";  // The execution reports a script that cannot be read.
  }
}

std::vector<std::string> words_of_script(const std::string& script, const StringMap& environment) {
  static const Regex kComment(R"((^|\s)#.*)");
  static const Regex kHome(R"((^|[\s=])~/)");
  static const Regex kBareVariable(R"(\$(\w+))");
  static const Regex kQuote(R"(["'])");
  std::string text = kHome.replace_all(kComment.replace_all(script, ""), "\\1$HOME/");
  text = fill_setting(
      kQuote.replace_all(kBareVariable.replace_all(text, "${\\1}"), ""),
      [](const std::string& literal) { return literal; },
      [&](const std::string& name) { return value_in(environment, name); });
  auto words = command_words({{text}});
  words.erase(words.begin());  // The whole text.
  return words;
}

}  // namespace

std::vector<std::string> script_words(const Invocation& command) {
  constexpr int kDeepest = 3;
  std::vector<std::string> found;
  std::set<std::string> seen;
  std::vector<std::string> named = command_words(command);
  for (int depth = 0; depth < kDeepest; ++depth) {
    for (const std::string& word : std::exchange(named, {})) {
      const std::string script =
          seen.insert(word).second ? text_of_script(command.directory / word) : "";
      if (!script.empty())
        std::ranges::move(words_of_script(script, command.environment), std::back_inserter(named));
    }
    found.insert(found.end(), named.begin(), named.end());
  }
  return found;
}

std::vector<std::string> reachable_words(const Invocation& command) {
  auto words = command_words(command);
  std::ranges::move(script_words(command), std::back_inserter(words));
  return words;
}

}  // namespace kernelgate
