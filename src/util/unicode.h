#pragma once

#include <string>
#include <string_view>

namespace kernelgate {

/// Replaces bytes that are not UTF-8 with U+FFFD.
std::string valid_utf8(std::string_view text);

std::string utf8_of(char32_t code_point);

std::string without_colours(std::string_view text);

/// One line of valid UTF-8 without secrets, colour codes, control or bidirectional characters.
std::string printable(std::string_view text);

/// Makes each line printable, and breaks up what a GitHub Actions log would take for a command.
std::string log_safe(std::string_view text);

/// At most `length` code points, ending in an ellipsis if the text was cut. Secrets are masked
/// before a cut.
std::string shorten(std::string_view text, size_t length);

/// The terminal columns that a text takes: two for a wide character, none for a combining mark.
size_t display_width(std::string_view text);

}  // namespace kernelgate
