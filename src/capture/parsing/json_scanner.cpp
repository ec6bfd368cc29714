#include "capture/parsing/json_scanner.h"

#include <algorithm>
#include <charconv>

#include "util/error.h"
#include "util/parsing/regex.h"
#include "util/unicode.h"

namespace kernelgate {
namespace {

/// Removes "\uXXXX" from the front.
std::optional<char32_t> pop_code_unit(std::string_view& text) {
  constexpr size_t kLength = 6;
  unsigned unit = 0;
  if (text.size() < kLength || !text.starts_with("\\u") ||
      std::from_chars(text.data() + 2, text.data() + kLength, unit, 16).ptr !=
          text.data() + kLength)
    return std::nullopt;
  text.remove_prefix(kLength);
  return unit;
}

/// A backslash that starts no escape stays, as in a Windows path.
std::string unescaped(std::string_view text) {
  constexpr std::string_view kLetters = "\"\\/bfnrt";
  constexpr std::string_view kMeanings = "\"\\/\b\f\n\r\t";
  std::string result;
  while (!text.empty()) {
    const size_t escape =
        text.size() > 1 && text[0] == '\\' ? kLetters.find(text[1]) : std::string_view::npos;
    if (auto code = pop_code_unit(text)) {
      if (*code >> 10U == 0x36)
        code = 0x10000 + ((*code & 0x3FFU) << 10U | (pop_code_unit(text).value_or(0) & 0x3FFU));
      result += utf8_of(*code);
    } else {
      result += escape == std::string_view::npos ? text[0] : kMeanings[escape];
      text.remove_prefix(escape == std::string_view::npos ? 1 : 2);
    }
  }
  return result;
}

}  // namespace

JsonScanner::JsonScanner(const fs::path& path, size_t block_bytes)
    : input_(path), block_bytes_(block_bytes) {
  refill();
}

bool JsonScanner::refill() {
  constexpr size_t kPadding = 16;
  const auto kept = static_cast<size_t>(end_ - at_);
  if (kept > Input::kLongestLine)
    throw Error("a value is longer than {} MB", Input::kLongestLine >> 20U);
  passed_ = offset();
  std::memmove(buffer_.data(), at_, kept);
  const size_t wanted = std::max(block_bytes_, kept);
  buffer_.resize(std::max(buffer_.size(), kept + wanted + kPadding));
  at_ = end_ = buffer_.data();
  const size_t count = input_.read({buffer_.data() + kept, wanted});
  std::memset(buffer_.data() + kept + count, 0, kPadding);
  end_ += kept + count;
  return count > 0;
}

char JsonScanner::peek_past_spaces() {
  do {
    for (; *at_ == ' ' || *at_ == '\n' || *at_ == '\r' || *at_ == '\t'; ++at_)
      line_ += *at_ == '\n' ? 1 : 0;
  } while (at_ == end_ && refill());
  return *at_;
}

std::string_view JsonScanner::awkward_string(bool wanted) {
  size_t length = 0;
  while (true) {
    length = static_cast<size_t>(next_special(at_ + length) - at_);
    const auto left = static_cast<size_t>(end_ - at_) - length;
    if (left > 0 && at_[length] == '"') break;
    const size_t step = at_[length] == '\\' ? 2 : 1;
    if (left >= step) {
      length += step;
    } else if (!refill()) {
      at_ = end_;
      refuse("a quote");
    }
  }
  const std::string_view text(std::exchange(at_, at_ + length + 1), length);
  return wanted ? unescaped_ = unescaped(text) : text;
}

std::string JsonScanner::rest_of_string(std::string start) {
  static const Regex kAfterValue(R"(\A"\s*(,\s*"[\w ]+"\s*:|\}))");
  constexpr size_t kFarthest = 4096;
  while (static_cast<size_t>(end_ - at_) < kFarthest && refill()) continue;
  const auto nesting = [](char c) {
    return c == '{' || c == '(' ? 1 : c == '}' || c == ')' ? -1 : 0;
  };
  int depth = 0;
  for (const char c : start) depth += nesting(c);
  const std::string_view rest(at_, std::min(kFarthest, static_cast<size_t>(end_ - at_)));
  for (size_t i = 0; i < rest.size() && rest[i] != '\n'; ++i) {
    depth += nesting(rest[i]);
    if (rest[i] != '"' || depth > 0 || !kAfterValue.found_in(rest.substr(i))) continue;
    at_ += i + 1;
    return start.append("\"").append(rest.substr(0, i));
  }
  if (rest.size() < kFarthest && rest.find('\n') == std::string_view::npos) at_ = end_;
  refuse("a comma after a string, which may hold an unescaped quote,");
}

void JsonScanner::refuse(const std::string& expected) {
  if (at_ == end_) throw Error("the JSON is cut off, as when its writer is killed");
  throw Error("not valid JSON: expected {} before '{}'", expected,
              printable(shorten({at_, std::min(end_, at_ + 12)}, 12)));
}

}  // namespace kernelgate
