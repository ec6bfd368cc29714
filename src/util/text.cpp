#include "util/text.h"

#include <fmt/ranges.h>
#include <fnmatch.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <cstdint>
#include <cstring>
#include <numeric>

namespace kernelgate {
namespace {

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), size_t{0});
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string_view trim(std::string_view text) {
  const auto is_space = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::string lowercase(std::string_view text) {
  return boost::to_lower_copy(std::string(text), std::locale::classic());
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
  boost::replace_all(text, from, to);
  return text;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t end = 0; (end = text.find(separator)) != std::string_view::npos;) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  return fmt::to_string(fmt::join(parts, separator));
}

std::vector<std::string_view> words(std::string_view text) {
  std::vector<std::string_view> result;
  result.reserve(text.size() / 4 + 1);
  for (size_t start = 0, end = 0; start < text.size(); start = ++end) {
    while (end < text.size() && is_word_character(text[end])) ++end;
    if (end > start) result.push_back(text.substr(start, end - start));
  }
  return result;
}

bool glob_matches(const std::string& pattern, const std::string& text) {
  return pattern == text || fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

std::string spelling_hint(std::string_view word, const std::vector<std::string>& choices) {
  if (choices.empty()) return "none are defined";
  const auto distance = [lower = lowercase(word)](const std::string& choice) {
    return edit_distance(lower, lowercase(choice));
  };
  const auto nearest = std::ranges::min_element(choices, {}, distance);
  if (distance(*nearest) <= std::max<size_t>(2, word.size() / 3)) {
    return fmt::format("did you mean '{}'?", *nearest);
  }
  constexpr size_t kMostListed = 40;
  std::vector<std::string> listed;
  std::ranges::copy_if(choices, std::back_inserter(listed), [&](const std::string& choice) {
    return word.size() > 3 && contains(choice, word);
  });
  if (listed.empty()) listed = choices;
  if (listed.size() > kMostListed) {
    listed.resize(kMostListed);
    listed.emplace_back("...");
  }
  return "expected one of: " + join(listed, ", ");
}

std::string literal_glob(std::string_view text) {
  return with_escapes(text, "*?[\\", "\\{}");
}

std::string with_escapes(std::string_view text, std::string_view special, std::string_view format) {
  std::string result;
  for (const char c : text)
    result += contains(special, {&c, 1}) ? fmt::format(fmt::runtime(format), c) : std::string(1, c);
  return result;
}

std::string percent_encoded(std::string_view text, std::string_view kept) {
  std::string result;
  for (const char c : text) {
    const bool plain = is_word_character(c) || contains(kept, {&c, 1});
    result += plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return result;
}

std::string backticked(std::string text) {
  std::ranges::replace(text, '`', '\'');
  return "`" + text + "`";
}

std::string short_commit(const std::string& commit) {
  return commit.substr(0, std::min<size_t>(commit.find_first_not_of("0123456789abcdef"), 7));
}

std::string count_of(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string shell_quote(std::string_view word) {
  const auto is_safe = [](char c) {
    return is_word_character(c) || contains("_-+=/.,:@%", {&c, 1});
  };
  if (!word.empty() && std::ranges::all_of(word, is_safe)) return std::string(word);
  return fmt::format("'{}'", replace_all(std::string(word), "'", "'\\''"));
}

std::string shell_line(const std::vector<std::string>& arguments) {
  std::vector<std::string> quoted(arguments.size());
  std::ranges::transform(arguments, quoted.begin(), shell_quote);
  return join(quoted, " ");
}

std::string fingerprint(std::string_view text) {
  // Histories store fingerprints, so this function must never change.
  uint64_t hash = 0xcbf29ce484222325 ^ text.size();
  for (size_t at = 0; at < text.size(); at += sizeof(hash)) {
    uint64_t word = 0;
    std::memcpy(&word, text.data() + at, std::min(sizeof(word), text.size() - at));
    hash = (hash ^ word) * 0x9E3779B97F4A7C15;
    hash ^= hash >> 29U;
  }
  return fmt::format("{:016x}", hash);
}

}  // namespace kernelgate
