#pragma once

#include <rapidjson/encodedstream.h>

#include <optional>

#include "util/io/byte_source.h"

namespace kernelgate {

/// A file's text as UTF-8 without a byte order mark, whichever Unicode encoding the file has.
/// RapidJSON tells the encoding and transcodes. Throws Error as ByteSource does, and for damaged
/// UTF-16.
class TextSource {
 public:
  explicit TextSource(const fs::path& path);

  /// Fills the buffer and returns its size, or a smaller count at the end of the text.
  size_t read(std::span<char> buffer);
  /// Where the text starts in the file, if the file's bytes from there on are the text itself.
  [[nodiscard]] std::optional<size_t> file_offset() const;

 private:
  /// The file's bytes as a RapidJSON input stream, which gives zeros past its end.
  struct Bytes : ByteSource {
    using Ch = char;
    using ByteSource::ByteSource;

    [[nodiscard]] const char* Peek4() const { return block.data(); }
    char Take();

    std::string block = std::string(4096, ' ');
    std::string_view unread{block.data(), read(block)};
    size_t past_end = 0;
  };
  /// A string as a RapidJSON output stream.
  struct Text : std::string {
    using Ch = char;
    void Put(char c) { push_back(c); }
  };

  Bytes bytes_;
  rapidjson::AutoUTFInputStream<unsigned, Bytes> units_{bytes_};  ///< Reads one unit ahead.
  /// UTF-8 needs no transcoding, so its bytes go to the caller in whole blocks.
  bool is_utf8_ = units_.GetType() == rapidjson::kUTF8;
  Text pending_;
};

}  // namespace kernelgate
