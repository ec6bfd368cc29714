#include "util/io/text_source.h"

#include <utility>

#include "util/error.h"

namespace kernelgate {

char TextSource::Bytes::Take() {
  if (unread.empty()) unread = {block.data(), read(block)};
  if (!unread.empty()) return std::exchange(unread, unread.substr(1)).front();
  ++past_end;
  return '\0';
}

TextSource::TextSource(const fs::path& path) : bytes_(path) {
  if (is_utf8_ && bytes_.past_end == 0)
    pending_.append(1, static_cast<char>(units_.Peek())).append(bytes_.unread);
}

size_t TextSource::read(std::span<char> buffer) {
  using ToUtf8 = rapidjson::Transcoder<rapidjson::AutoUTF<unsigned>, rapidjson::UTF8<>>;
  while (!is_utf8_ && pending_.size() < buffer.size() && bytes_.past_end == 0) {
    // A file without the mark may be a binary file whose format is only being looked at.
    if ((!ToUtf8::Transcode(units_, pending_) || bytes_.past_end % 2 != 0) && units_.HasBOM())
      throw Error("{}: damaged UTF-16; save the file as UTF-8", bytes_.name());
  }
  const size_t count = pending_.copy(buffer.data(), buffer.size());
  pending_.erase(0, count);
  return count + (is_utf8_ ? bytes_.read(buffer.subspan(count)) : 0);
}

std::optional<size_t> TextSource::file_offset() const {
  if (bytes_.compressed() || !is_utf8_) return std::nullopt;
  return units_.HasBOM() ? std::string_view("\uFEFF").size() : 0;
}

}  // namespace kernelgate
