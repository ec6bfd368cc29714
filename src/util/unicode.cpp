#include "util/unicode.h"

#include <utf8proc.h>

#include <array>
#include <numeric>

#include "util/parsing/regex.h"
#include "util/secrets.h"
#include "util/text.h"

namespace kernelgate {
namespace {

struct CodePoint {
  utf8proc_int32_t value;
  std::string_view bytes;
};

/// Removes the first code point from a text that is not empty. An invalid byte gives U+FFFD.
CodePoint pop_code_point(std::string_view& text) {
  utf8proc_int32_t value = 0;
  const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                       std::ssize(text), &value);
  const std::string_view bytes = text.substr(0, length > 0 ? static_cast<size_t>(length) : 1);
  text.remove_prefix(bytes.size());
  return length > 0 ? CodePoint{value, bytes} : CodePoint{0xFFFD, "\uFFFD"};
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
  std::array<utf8proc_uint8_t, 4> bytes{};
  const auto length = utf8proc_encode_char(static_cast<utf8proc_int32_t>(code_point), bytes.data());
  return {bytes.begin(), bytes.begin() + length};
}

std::string without_colours(std::string_view text) {
  static const Regex kColourCode("\x1b\\[[0-9;]*[A-Za-z]");
  return kColourCode.replace_all(text, "");
}

std::string printable(std::string_view text) {
  static const Regex kControl(
      R"([\p{Cc}\x{61C}\x{200E}\x{200F}\x{2028}-\x{202E}\x{2066}-\x{2069}])");
  return kControl.replace_all(valid_utf8(masked(without_colours(text))), " ");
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
  // A secret that was cut would no longer be recognized.
  const std::string safe = text.size() > length ? masked(std::string(text)) : std::string(text);
  text = safe;
  std::string result;
  for (size_t count = 1; !text.empty(); ++count) {
    const CodePoint next = pop_code_point(text);
    if (count >= length && !text.empty()) return result + "…";
    result += next.bytes;
  }
  return result;
}

size_t display_width(std::string_view text) {
  constexpr utf8proc_int32_t kEmojiSelector = 0xFE0F;  // Widens a narrow symbol to two columns.
  size_t width = 0;
  while (!text.empty()) {
    const auto value = pop_code_point(text).value;
    width += value == kEmojiSelector ? 1 : static_cast<size_t>(utf8proc_charwidth(value));
  }
  return width;
}

}  // namespace kernelgate
