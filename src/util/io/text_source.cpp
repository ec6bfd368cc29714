#include "util/io/text_source.h"

#include <rapidjson/encodedstream.h>

#include <utility>

#include "util/error.h"
#include "util/io/byte_source.h"

namespace kernelgate {

/// A ByteSource in the shape of RapidJSON's input streams, which give zeros past their end.
struct EncodedBytes {
  using Ch = char;

  explicit EncodedBytes(const fs::path& path) : source(path) { refill(); }

  void refill() { unread = {block.data(), source.read(block)}; }
  [[nodiscard]] const char* Peek4() const { return block.data(); }
  char Take() {
    if (unread.empty()) refill();
    if (unread.empty()) {
      ++past_end;
      return '\0';
    }
    return std::exchange(unread, unread.substr(1)).front();
  }

  ByteSource source;
  std::string block = std::string(4096, ' ');
  std::string_view unread;
  size_t past_end = 0;
};

/// A string in the shape of RapidJSON's output streams.
struct DecodedText : std::string {
  using Ch = char;
  void Put(char c) { push_back(c); }
};

struct TextSource::Streams {
  explicit Streams(const fs::path& path) : name(path), bytes(path) {}

  [[nodiscard]] bool is_utf8() const { return units.GetType() == rapidjson::kUTF8; }

  std::string name;
  EncodedBytes bytes;
  rapidjson::AutoUTFInputStream<unsigned, EncodedBytes> units{bytes};  ///< Reads one unit ahead.
  DecodedText pending;
};

TextSource::TextSource(const fs::path& path) : streams_(std::make_unique<Streams>(path)) {
  auto& [name, bytes, units, pending] = *streams_;
  if (streams_->is_utf8() && bytes.past_end == 0)
    pending.append(1, static_cast<char>(units.Peek())).append(bytes.unread);
}

TextSource::~TextSource() = default;

size_t TextSource::read(std::span<char> buffer) {
  using ToUtf8 = rapidjson::Transcoder<rapidjson::AutoUTF<unsigned>, rapidjson::UTF8<>>;
  auto& [name, bytes, units, pending] = *streams_;
  while (!streams_->is_utf8() && pending.size() < buffer.size() && bytes.past_end == 0) {
    const bool sound = ToUtf8::Transcode(units, pending) && bytes.past_end % 2 == 0;
    // A file without the mark may be a binary file whose format is only being looked at.
    if (!sound && units.HasBOM()) throw Error("{}: damaged UTF-16; save the file as UTF-8", name);
  }
  const size_t count = pending.copy(buffer.data(), buffer.size());
  pending.erase(0, count);
  // UTF-8 needs no transcoding, so its bytes go to the caller in whole blocks.
  return count + (streams_->is_utf8() ? bytes.source.read(buffer.subspan(count)) : 0);
}

std::optional<size_t> TextSource::file_offset() const {
  if (streams_->bytes.source.compressed() || !streams_->is_utf8()) return std::nullopt;
  return streams_->units.HasBOM() ? std::string_view("\uFEFF").size() : 0;
}

}  // namespace kernelgate
