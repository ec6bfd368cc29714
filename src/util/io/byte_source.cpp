#include "util/io/byte_source.h"

#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include "util/error.h"

namespace kernelgate {

class ByteSource::Decoder {
 public:
  Decoder() = default;
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  virtual ~Decoder() = default;

  /// Advances `input` and `output` past the bytes used. Returns false if the data is damaged.
  virtual bool decode(std::string_view& input, std::span<char>& output) = 0;
  /// Whether the data so far ends at the end of a compressed stream.
  bool complete = false;
};

namespace {

class GzipDecoder : public ByteSource::Decoder {
 public:
  GzipDecoder() {
    if (inflateInit2(&stream_, MAX_WBITS + 16) != Z_OK) throw std::bad_alloc();
  }
  ~GzipDecoder() override { inflateEnd(&stream_); }

  bool decode(std::string_view& input, std::span<char>& output) override {
    if (complete) inflateReset(&stream_);  // Another gzip member follows.
    stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(input.data()));
    stream_.avail_in = static_cast<uInt>(input.size());
    stream_.next_out = reinterpret_cast<Bytef*>(output.data());
    stream_.avail_out = static_cast<uInt>(output.size());
    const int code = inflate(&stream_, Z_NO_FLUSH);
    input.remove_prefix(input.size() - stream_.avail_in);
    output = output.last(stream_.avail_out);
    complete = code == Z_STREAM_END;
    return complete || code == Z_OK || code == Z_BUF_ERROR;
  }

 private:
  z_stream stream_{};
};

class ZstdDecoder : public ByteSource::Decoder {
 public:
  bool decode(std::string_view& input, std::span<char>& output) override {
    if (!context_) throw std::bad_alloc();
    ZSTD_inBuffer in{input.data(), input.size(), 0};
    ZSTD_outBuffer out{output.data(), output.size(), 0};
    const size_t code = ZSTD_decompressStream(context_.get(), &out, &in);
    input.remove_prefix(in.pos);
    output = output.subspan(out.pos);
    complete = code == 0;
    return ZSTD_isError(code) == 0;
  }

 private:
  std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

}  // namespace

ByteSource::ByteSource(const fs::path& path)
    : name_(path), file_(open(path.c_str(), O_RDONLY | O_CLOEXEC)), raw_(size_t{1} << 15U, '\0') {
  if (!file_) throw Error("{}: cannot read: {}", name_, system_error_text());
  refill();
  if (unread_.starts_with("\x1F\x8B")) decoder_ = std::make_unique<GzipDecoder>();
  // pzstd starts with a frame that is to be skipped.
  if (unread_.starts_with("\x28\xB5\x2F\xFD") || unread_.starts_with("\x50\x2A\x4D\x18"))
    decoder_ = std::make_unique<ZstdDecoder>();
}

ByteSource::~ByteSource() = default;

size_t ByteSource::read_raw(std::span<char> buffer) {
  const ssize_t count = ::read(file_.get(), buffer.data(), buffer.size());
  if (count < 0) throw Error("{}: cannot read: {}", name_, system_error_text());
  consumed_ += static_cast<size_t>(count);
  return static_cast<size_t>(count);
}

bool ByteSource::refill() {
  unread_ = {raw_.data(), read_raw(raw_)};
  return !unread_.empty();
}

size_t ByteSource::read(std::span<char> buffer) {
  constexpr size_t kAlwaysAllowed = size_t{256} << 20U;
  constexpr size_t kMostExpansion = 400;
  std::span<char> room = buffer;
  while (!room.empty() && !decoder_) {
    const size_t count = unread_.empty() ? read_raw(room) : unread_.copy(room.data(), room.size());
    if (count == 0) break;
    unread_.remove_prefix(std::min(count, unread_.size()));
    room = room.subspan(count);
  }
  while (!room.empty() && decoder_) {
    const bool exhausted = unread_.empty() && !refill();
    if (exhausted && decoder_->complete) break;
    const size_t before = room.size();
    if (!decoder_->decode(unread_, room) ||
        (exhausted && room.size() == before && !decoder_->complete))
      throw Error("{}: the compressed data is damaged or cut off", name_);
  }
  const size_t count = buffer.size() - room.size();
  produced_ += count;
  if (produced_ > kAlwaysAllowed + kMostExpansion * consumed_) {
    throw Error(
        "{}: refused: the file expands more than {} times; if you trust it, decompress it first",
        name_, kMostExpansion);
  }
  return count;
}

}  // namespace kernelgate
