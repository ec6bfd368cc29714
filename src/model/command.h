#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/script.h"

namespace kernelgate {

using StringMap = std::map<std::string, std::string>;

/// The value under a key, or `fallback` if the map lacks the key.
std::string value_in(const StringMap& map, const std::string& key,
                     const std::string& fallback = "");

/// A command as a suite spells it, with unexpanded `{placeholders}`.
struct Command {
  std::vector<std::string> words;
  bool shell = false;  ///< If set, the only word is a script for `sh -c`.

  [[nodiscard]] bool empty() const { return words.empty(); }
  [[nodiscard]] std::string text() const;
  /// The arguments to execute. In a script each value stays one literal word; see
  /// `script_with_values`.
  [[nodiscard]] std::vector<std::string> arguments(const StringMap& values,
                                                   const SyntaxCheck& parses = {}) const;
};

/// The names of the `{placeholders}` in a text. `${name}` belongs to the shell, `{{name}}` stands
/// for `{name}`, and any other braces are plain text.
std::vector<std::string> placeholders(const std::string& text);

/// Replaces the placeholders that `values` defines. The values are not expanded in turn.
std::string expand(const std::string& text, const StringMap& values);

/// The command that gives exactly this script to `sh -c`.
Command literal_script(const std::string& script);

/// The command that runs exactly these arguments, with any braces escaped.
Command literal_command(const std::vector<std::string>& arguments);

}  // namespace kernelgate
