#include <gmock/gmock.h>

#include <bit>

#include "util/error.h"
#include "util/io/gzip.h"
#include "util/io/input.h"
#include "util/io/line_blocks.h"
#include "util/text.h"

namespace kernelgate {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

class TextInput : public testing::Test {
 protected:
  fs::path saved(std::string_view bytes) {
    write_file(folder_.path() / "input", bytes);
    return folder_.path() / "input";
  }

  std::string text_in(std::string_view bytes) { return read_whole_text(saved(bytes), 1U << 20U); }

  static std::string utf16(std::u16string_view text, std::endian order) {
    std::string bytes;
    for (const char16_t unit : text) {
      const std::string big{static_cast<char>(unit >> 8U), static_cast<char>(unit)};
      bytes += order == std::endian::big ? big : std::string{big[1], big[0]};
    }
    return bytes;
  }

 private:
  TempDir folder_;
};

TEST_F(TextInput, AByteOrderMarkIsDropped) {
  EXPECT_EQ(text_in("\uFEFFa: 1\n"), "a: 1\n");
  EXPECT_EQ(text_in("\uFEFF"), "");
  EXPECT_EQ(text_in("\xFF\xFE"), "");
}

TEST_F(TextInput, TheShortestFilesAreKept) {
  for (const char* text : {"", "1", "12", "123"}) EXPECT_EQ(text_in(text), text);
}

TEST_F(TextInput, Utf16IsReadInBothOrders) {
  for (const auto order : {std::endian::little, std::endian::big})
    EXPECT_EQ(text_in(utf16(u"\uFEFFaµ漢🔴", order)), "aµ漢🔴");
}

TEST_F(TextInput, Utf16IsReadAcrossBlocksAndThroughGzip) {
  std::u16string units = u"\uFEFF";
  std::string text;
  for (int i = 0; i < 20'000; ++i) {
    units += u"🔴\n";
    text += "🔴\n";
  }
  EXPECT_TRUE(text_in(gzip(utf16(units, std::endian::little))) == text);
}

TEST_F(TextInput, CutOffUtf16IsRefused) {
  const std::string whole = utf16(u"\uFEFFa🔴", std::endian::little);
  for (const size_t lost : {1U, 2U, 3U}) {
    EXPECT_THAT([&] { text_in(whole.substr(0, whole.size() - lost)); },
                ThrowsMessage<Error>(HasSubstr("damaged UTF-16")))
        << lost;
  }
}

TEST_F(TextInput, BytesThatAreNoUtf8AreLeftToTheReader) {
  EXPECT_EQ(text_in("caf\xE9\n"), "caf\xE9\n");
}

TEST_F(TextInput, LinesMayEndInAnyWay) {
  for (const char* text : {"a\nb\n", "a\r\nb\r\n", "a\rb\r", "a\nb"}) {
    Input input(saved(text));
    std::vector<std::string> lines;
    while (const auto line = input.read_line()) lines.emplace_back(*line);
    EXPECT_THAT(lines, ElementsAre("a", "b")) << text;
  }
}

TEST_F(TextInput, CarriageReturnsEndLinesPastTheFirstBlock) {
  const std::string lines(100'000, '\n');
  EXPECT_TRUE(text_in(replace_all(lines, "\n", "\r")) == lines);
}

TEST_F(TextInput, BlocksOfLinesStartAfterTheMarkAndTheHeader) {
  LineBlocks blocks(saved("\uFEFFh\n\nrow\n"), 2, 64);
  std::string buffer;
  EXPECT_EQ(blocks.next(buffer).value_or(LineBlocks::Block{}).text, "row\n");
}

TEST_F(TextInput, GzipMembersAreReadOneAfterAnother) {
  EXPECT_EQ(text_in(gzip("time ") + gzip("1000\n")), "time 1000\n");
}

TEST_F(TextInput, AFolderIsRefusedInTheSystemsWords) {
  const TempDir folder;
  EXPECT_THAT([&] { read_head(folder.path(), 1); },
              ThrowsMessage<Error>(HasSubstr("cannot read: Is a directory")));
}

TEST_F(TextInput, AWrongGzipChecksumIsRefused) {
  std::string bytes = gzip("time 1000\n");
  ++bytes[bytes.size() - 8];
  EXPECT_THAT([&] { text_in(bytes); }, ThrowsMessage<Error>(HasSubstr("damaged")));
}

}  // namespace
}  // namespace kernelgate
