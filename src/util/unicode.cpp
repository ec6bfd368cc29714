#include "util/unicode.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "util/parsing/regex.h"
#include "util/text.h"

namespace kernelgate {
namespace {

constexpr char32_t kReplacement = 0xFFFD;

struct CodePoint {
  char32_t value;
  std::string_view bytes;
};

/// Removes the first code point, or one invalid byte, from a text that is not empty.
CodePoint pop_code_point(std::string_view& text) {
  constexpr std::array<char32_t, 5> kSmallest{0, 0, 0x80, 0x800, 0x10000};
  const auto lead = static_cast<unsigned char>(text[0]);
  const auto ones = static_cast<size_t>(std::countl_one(lead));
  const size_t length = std::max<size_t>(ones, 1);
  bool valid = ones != 1 && ones <= 4 && length <= text.size();
  char32_t value = lead & (0x7FU >> ones);
  for (size_t i = 1; valid && i < length; ++i) {
    const auto next = static_cast<unsigned char>(text[i]);
    valid = (next & 0xC0U) == 0x80;
    value = value << 6U | (next & 0x3FU);
  }
  if (!valid || value < kSmallest[length] || value > 0x10FFFF || (value >> 11U) == 0x1B) {
    text.remove_prefix(1);
    return {kReplacement, "\uFFFD"};
  }
  const CodePoint result{value, text.substr(0, length)};
  text.remove_prefix(length);
  return result;
}

bool is_control(char32_t c) {
  return c < 0x20 || (c >= 0x7F && c <= 0x9F) || c == 0x061C || c == 0x200E || c == 0x200F ||
         (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
}

bool is_wide(char32_t c) {
  return c == U'✅' || c == U'❌' || c == U'❔' || (c >= 0x2E80 && c <= 0xD7A3) ||
         (c >= 0xFF00 && c <= 0xFF60) || c >= 0x1F000;
}

}  // namespace

std::string valid_utf8(std::string_view text) {
  if (std::accumulate(text.begin(), text.end(), 0U,
                      [](unsigned bits, unsigned char c) { return bits | c; }) < 0x80)
    return std::string(text);
  std::string result;
  while (!text.empty()) result += pop_code_point(text).bytes;
  return result;
}

std::string utf8_of(char32_t code_point) {
  if (code_point < 0x80) return {static_cast<char>(code_point)};
  std::string bytes;
  unsigned room = 0x3F;  // In the leading byte.
  for (; code_point > room; code_point >>= 6U, room >>= 1U)
    bytes.insert(0, 1, static_cast<char>(0x80U | (code_point & 0x3FU)));
  return static_cast<char>(~room << 1U | code_point) + bytes;
}

std::string printable(std::string_view text) {
  static const Regex kColourCode("\x1b\\[[0-9;]*[A-Za-z]");
  const std::string plain = kColourCode.replace_all(text, "");
  std::string result;
  for (std::string_view rest = plain; !rest.empty();) {
    const CodePoint next = pop_code_point(rest);
    result += is_control(next.value) ? " " : next.bytes;
  }
  return result;
}

std::string log_safe(std::string_view text) {
  // The runner obeys "::" after any leading white space, and "##[" anywhere in a line.
  static const Regex kCommandStart(R"(^([\s\p{Z}]*):(:))");
  std::vector<std::string> lines;
  for (const auto line : split(text, '\n')) {
    lines.push_back(
        replace_all(kCommandStart.replace_all(printable(line), R"(\1: \2)"), "##[", "## ["));
  }
  return join(lines, "\n");
}

std::string shorten(std::string_view text, size_t length) {
  std::string result;
  for (size_t count = 1; !text.empty(); ++count) {
    const CodePoint next = pop_code_point(text);
    if (count >= length && !text.empty()) return result + "…";
    result += next.bytes;
  }
  return result;
}

size_t display_width(std::string_view text) {
  size_t width = 0;
  // The emoji selector U+FE0F counts as one, which widens the narrow symbol before it to two.
  while (!text.empty()) width += is_wide(pop_code_point(text).value) ? 2 : 1;
  return width;
}

}  // namespace kernelgate
