#include "util/io/gzip.h"

#include <zlib.h>

#include "util/error.h"

namespace kernelgate {
namespace {

constexpr int kGzipWindow = MAX_WBITS + 16;

void connect(z_stream& stream, std::string_view input, std::string& output) {
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(input.data()));
  stream.avail_in = static_cast<uInt>(input.size());
  stream.next_out = reinterpret_cast<Bytef*>(output.data());
  stream.avail_out = static_cast<uInt>(output.size());
}

}  // namespace

std::string gzip(std::string_view text) {
  constexpr int kQuickLevel = 1;
  z_stream stream{};
  if (deflateInit2(&stream, kQuickLevel, Z_DEFLATED, kGzipWindow, 8, Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc();
  std::string bytes(deflateBound(&stream, text.size()), '\0');
  connect(stream, text, bytes);
  deflate(&stream, Z_FINISH);
  bytes.resize(stream.total_out);
  deflateEnd(&stream);
  return bytes;
}

std::string gunzip(std::string_view bytes) {
  constexpr size_t kBestRatio = 1100;
  size_t size = 0;  // gzip ends with the text's size in four bytes, lowest first.
  for (size_t i = 1; i <= 4 && i <= bytes.size(); ++i)
    size = size << 8U | static_cast<unsigned char>(bytes[bytes.size() - i]);
  std::string text(std::min(size, bytes.size() * kBestRatio), '\0');
  z_stream stream{};
  if (inflateInit2(&stream, kGzipWindow) != Z_OK) throw std::bad_alloc();
  connect(stream, bytes, text);
  const int code = inflate(&stream, Z_FINISH);
  inflateEnd(&stream);
  if (code != Z_STREAM_END) throw Error("the compressed data is damaged");
  return text;
}

}  // namespace kernelgate
