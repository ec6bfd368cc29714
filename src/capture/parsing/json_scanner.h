#pragma once

#include <array>
#include <bit>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>

#include "util/io/input.h"

namespace kernelgate {

/// The tokens of a JSON stream. A returned text is valid until the next call.
/// Faults throw Error without the place.
class JsonScanner {
 public:
  JsonScanner(const fs::path& path, size_t block_bytes);

  /// The next character that is no space; zero at the end.
  char peek() { return *at_ > ' ' ? *at_ : peek_past_spaces(); }
  bool at_end() { return peek() == '\0' && at_ == end_; }
  bool take(char c) {
    if (peek() != c) return false;
    ++at_;
    return true;
  }
  void expect(char c) {
    if (!take(c)) refuse(std::string{'\'', c, '\''});
  }
  /// Takes a comma, or the closing bracket.
  bool goes_on(char closing) {
    if (take(',')) return true;
    expect(closing);
    return false;
  }

  /// Takes a string. Its escapes are resolved only if the string is `wanted`.
  std::string_view string(bool wanted) {
    expect('"');
    const char* const stop = next_special(at_);
    if (*stop != '"') return awkward_string(wanted);
    return {std::exchange(at_, stop + 1), stop};
  }

  /// Takes the rest of a string whose last quote, after `start`, turns out to be part of its text.
  /// The string ends outside brackets, at a quote on this line that a key or a brace follows.
  std::string rest_of_string(std::string start);

  /// A number, or a word such as true or NaN.
  std::string_view word() {
    size_t length = 0;
    do {
      while (kInWord[static_cast<unsigned char>(at_[length])]) ++length;
    } while (at_ + length == end_ && refill());
    if (length == 0) refuse("a value");
    return {std::exchange(at_, at_ + length), length};
  }

  [[noreturn]] void refuse(const std::string& expected);
  [[nodiscard]] size_t line() const { return line_; }
  [[nodiscard]] size_t offset() const {
    return passed_ + static_cast<size_t>(at_ - buffer_.data());
  }

 private:
  static constexpr auto kInWord = [] {
    std::array<bool, 256> table{};
    for (const unsigned char c : std::string_view("0123456789+-.EeINafilnrstuy")) table[c] = true;
    return table;
  }();

  /// The next quote, backslash or zero, looking at eight bytes at a time. Zeros follow the end.
  static const char* next_special(const char* from) {
    static_assert(std::endian::native == std::endian::little);
    constexpr uint64_t kOnes = 0x0101010101010101;
    const auto zeros = [](uint64_t word) { return (word - kOnes) & ~word & (kOnes << 7U); };
    for (;; from += 8) {
      uint64_t word = 0;
      std::memcpy(&word, from, sizeof(word));
      if (const uint64_t found =
              zeros(word) | zeros(word ^ (kOnes * '"')) | zeros(word ^ (kOnes * '\\')))
        return from + std::countr_zero(found) / 8;
    }
  }

  char peek_past_spaces();
  std::string_view awkward_string(bool wanted);
  /// Reads more, keeping what has not been taken. Returns false at the end.
  bool refill();

  Input input_;
  size_t block_bytes_;
  std::string buffer_;
  const char* at_ = buffer_.data();
  const char* end_ = buffer_.data();
  size_t passed_ = 0;
  size_t line_ = 1;
  std::string unescaped_;
};

}  // namespace kernelgate
