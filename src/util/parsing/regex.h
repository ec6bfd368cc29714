#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace re2 {
class RE2;
}

namespace kernelgate {

/// An RE2 pattern, which matches in linear time. `^` and `$` match at every line.
class Regex {
 public:
  /// Throws Error if the pattern is malformed.
  explicit Regex(const std::string& pattern);

  [[nodiscard]] int groups() const;
  [[nodiscard]] bool found_in(std::string_view text) const;
  /// The first match, as a part of `text`.
  [[nodiscard]] std::optional<std::string_view> find(std::string_view text) const;
  /// The first group of the last match.
  [[nodiscard]] std::optional<std::string> last_capture(std::string_view text) const;
  /// Every group of the first match, or an empty list if there is no match.
  [[nodiscard]] std::vector<std::string> captures(std::string_view text) const;
  /// Calls `use` for each match with all its groups, as parts of `text`. Group 0 is the whole
  /// match.
  void each_match(std::string_view text,
                  const std::function<void(std::span<const std::string_view>)>& use) const;
  /// The name of each group that has one, by the group's number.
  [[nodiscard]] std::map<int, std::string> group_names() const;
  /// `\1` in the replacement stands for the first group.
  [[nodiscard]] std::string replace_all(std::string_view text, const char* replacement) const;

 private:
  std::shared_ptr<const re2::RE2> compiled_;
};

/// A pattern that matches `text` literally in RE2, ECMAScript and POSIX extended syntax.
std::string regex_quote(std::string_view text);

}  // namespace kernelgate
