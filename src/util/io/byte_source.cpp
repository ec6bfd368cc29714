#include "util/io/byte_source.h"

#include <zlib.h>
#include <zstd.h>

#include "util/error.h"

namespace kernelgate {

constexpr std::string_view kDamagedData = "the compressed data is damaged or cut off";

ByteSource::ByteSource(const fs::path& path)
    : name_(path), file_(gzopen(path.c_str(), "re"), gzclose), zstd_(nullptr, ZSTD_freeDCtx) {
  if (!file_) throw Error("{}: cannot read: {}", name_, system_error_text());
  unread_ = {block_.data(), read_zlib(block_)};
  // pzstd starts with a frame that is to be skipped.
  if (!unread_.starts_with("\x28\xB5\x2F\xFD") && !unread_.starts_with("\x50\x2A\x4D\x18")) return;
  zstd_.reset(ZSTD_createDCtx());
  if (!zstd_) throw std::bad_alloc();
}

bool ByteSource::compressed() const {
  return zstd_ || gzdirect(file_.get()) == 0;
}

size_t ByteSource::read_zlib(std::span<char> buffer) {
  size_t count = unread_.copy(buffer.data(), buffer.size());
  unread_.remove_prefix(count);
  count += gzfread(buffer.data() + count, 1, buffer.size() - count, file_.get());
  int code = Z_OK;
  gzerror(file_.get(), &code);
  if (code == Z_ERRNO) throw Error("{}: cannot read: {}", name_, system_error_text());
  if (code != Z_OK) throw Error("{}: {}", name_, kDamagedData);
  return count;
}

size_t ByteSource::read_zstd(std::span<char> buffer) {
  ZSTD_outBuffer out{buffer.data(), buffer.size(), 0};
  while (out.pos < out.size) {
    if (unread_.empty()) unread_ = {block_.data(), read_zlib(block_)};
    if (unread_.empty() && !in_frame_) break;
    ZSTD_inBuffer in{unread_.data(), unread_.size(), 0};
    const size_t before = out.pos;
    const size_t code = ZSTD_decompressStream(zstd_.get(), &out, &in);
    if (ZSTD_isError(code) != 0 || (code != 0 && unread_.empty() && out.pos == before))
      throw Error("{}: {}", name_, kDamagedData);
    unread_.remove_prefix(in.pos);
    in_frame_ = code != 0;
  }
  return out.pos;
}

size_t ByteSource::read(std::span<char> buffer) {
  const size_t count = zstd_ ? read_zstd(buffer) : read_zlib(buffer);
  produced_ += count;
  // A pipe has no offset, so there the limit is the fixed part alone.
  const auto consumed = static_cast<size_t>(std::max<z_off_t>(gzoffset(file_.get()), 0));
  if (produced_ > largest_expansion(consumed) && compressed()) {
    throw Error(
        "{}: refused: the file expands more than {} times; if you trust it, decompress it first",
        name_, kMostExpansion);
  }
  return count;
}

}  // namespace kernelgate
