#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kernelgate {

/// Whether the character is an ASCII letter or digit.
constexpr bool is_word_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
}

std::string_view trim(std::string_view text);
std::string lowercase(std::string_view text);
bool contains(std::string_view text, std::string_view part);
std::string replace_all(std::string text, std::string_view from, std::string_view to);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);

/// The runs of ASCII letters and digits in `text`.
std::vector<std::string_view> words(std::string_view text);

/// Shell-style matching of the whole text; `*` also matches `/`.
bool glob_matches(const std::string& pattern, const std::string& text);

/// The glob that matches this text alone.
std::string literal_glob(std::string_view text);

/// Rewrites each of the `special` characters by a format, such as "\\{}" or "&#{:d};".
std::string with_escapes(std::string_view text, std::string_view special, std::string_view format);

/// Writes each byte as "%XX", except for ASCII letters, digits and the `kept` characters.
std::string percent_encoded(std::string_view text, std::string_view kept);

/// Returns "did you mean 'x'?" if the word is near a choice, and otherwise lists the choices.
std::string spelling_hint(std::string_view word, const std::vector<std::string>& choices);

/// The text in backticks, which mark code in a report's sentences.
std::string backticked(std::string text);

/// The first seven hex digits of a commit's hash.
std::string short_commit(const std::string& commit);

/// A count with its noun: "1 round", "2 rounds".
std::string count_of(size_t count, std::string_view noun);

/// Quotes a word for `sh`, unless the word is safe as it is.
std::string shell_quote(std::string_view word);
std::string shell_line(const std::vector<std::string>& arguments);

/// Sixteen hex digits that depend on `text` alone, on every platform. Not cryptographic.
std::string fingerprint(std::string_view text);

}  // namespace kernelgate
