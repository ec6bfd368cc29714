#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "util/text.h"
#include "util/unicode.h"

namespace kernelgate {
namespace {

RC_GTEST_PROP(Unicode, PrintableTextIsOneValidLine, (const std::string& bytes)) {
  const std::string text = printable(bytes);
  RC_ASSERT(text == valid_utf8(text) && text.find_first_of("\n\r\x1b") == std::string::npos);
}

TEST(Unicode, EachInvalidByteIsReplaced) {
  EXPECT_EQ(valid_utf8("caf\xE9 ü"), "caf\uFFFD ü");
  EXPECT_EQ(valid_utf8("\xC0\x80"), "\uFFFD\uFFFD");            // An overlong zero.
  EXPECT_EQ(valid_utf8("\xED\xA0\x80"), "\uFFFD\uFFFD\uFFFD");  // A surrogate.
  EXPECT_EQ(valid_utf8("\xE2\x82"), "\uFFFD\uFFFD");            // Cut off.
}

TEST(Unicode, BidirectionalControlsAreNotPrinted) {
  EXPECT_EQ(printable(join({"a", "b"}, utf8_of(0x202E))), "a b");
}

TEST(Unicode, WidthsAreThoseOfATerminal) {
  EXPECT_EQ(display_width("5 µs"), 4);
  EXPECT_EQ(display_width("漢字"), 4);
  EXPECT_EQ(display_width("e\u0301"), 1);
  for (const char* emoji : {"✅", "❌", "❔", "🔴", "⚠\uFE0F"})
    EXPECT_EQ(display_width(emoji), 2) << emoji;
}

}  // namespace
}  // namespace kernelgate
