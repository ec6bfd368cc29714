#include "code/bundle.h"

#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <string>

#include "code/bytes.h"
#include "util/io/byte_source.h"

namespace kernelgate {
namespace {

constexpr std::string_view kPlainBundle = "__CLANG_OFFLOAD_BUNDLE__";
constexpr std::string_view kCompressedBundle = "CCOB";
constexpr uint64_t kLargestBundle = uint64_t{4} << 30U;

enum Method : uint16_t { Zlib, Zstd };

/// Returns the bundle's size.
size_t visit_plain(std::string_view bytes, const EntryVisitor& visit) {
  if (!bytes.starts_with(kPlainBundle)) fail_as_damaged("a bundle is missing");
  size_t at = kPlainBundle.size();
  const auto take_number = [&] {
    at += sizeof(uint64_t);
    return number_at<uint64_t>(bytes, at - sizeof(uint64_t), "a bundle's header");
  };
  size_t end = 0;
  size_t all_bytes = 0;
  for (uint64_t left = take_number(); left > 0; --left) {
    const uint64_t offset = take_number();
    const uint64_t size = take_number();
    const uint64_t id_size = take_number();
    const std::string_view id = slice(bytes, at, id_size, "a bundle's header");
    at += id.size();
    if (size == 0) continue;
    const std::string_view entry = slice(bytes, offset, size, "a bundle's entry");
    end = std::max(end, offset + size);
    all_bytes += size;
    if (all_bytes > end) fail_as_damaged("a bundle's entries overlap");
    visit(id, entry);
  }
  return std::max(end, at);
}

/// Fills `plain`, and returns how many bytes of `stream` that took.
size_t decompress(uint16_t method, std::string_view stream, std::string& plain) {
  size_t used = stream.size();
  size_t made = plain.size();
  bool worked = true;
  if (method == Zlib) {
    worked = uncompress2(reinterpret_cast<Bytef*>(plain.data()), &made,
                         reinterpret_cast<const Bytef*>(stream.data()), &used) == Z_OK;
  } else {
    used = ZSTD_findFrameCompressedSize(stream.data(), stream.size());
    worked = ZSTD_isError(used) == 0;
    if (worked) made = ZSTD_decompress(plain.data(), plain.size(), stream.data(), used);
  }
  if (!worked || made != plain.size()) fail_as_damaged("a bundle cannot be decompressed");
  return used;
}

/// Returns the bundle's compressed size. Version 1 does not state that size.
size_t visit_compressed(std::string_view bytes, const EntryVisitor& visit) {
  constexpr std::string_view kHeader = "a compressed bundle's header";
  const auto version = number_at<uint16_t>(bytes, 4, kHeader);
  const auto method = number_at<uint16_t>(bytes, 6, kHeader);
  if (version < 1 || version > 3 || method > Zstd)
    throw Error(
        "a compressed bundle has version {} and method {}, which this kernelgate does not know; "
        "upgrade kernelgate, or build with --no-offload-compress",
        version, method);
  size_t at = 8;
  const auto take_size = [&]() -> uint64_t {
    at += version == 3 ? 8 : 4;
    return version == 3 ? number_at<uint64_t>(bytes, at - 8, kHeader)
                        : number_at<uint32_t>(bytes, at - 4, kHeader);
  };
  if (version > 1) bytes = slice(bytes, 0, take_size(), "a compressed bundle");
  const uint64_t plain_size = take_size();
  at += sizeof(uint64_t);  // The start of an MD5 sum.
  const std::string_view stream = slice(bytes, at, bytes.size() - at, kHeader);
  if (const uint64_t limit = std::min(kLargestBundle, largest_expansion(stream.size()));
      plain_size > limit)
    throw Error(
        "refused: a compressed bundle expands to {} MB, past its limit of {} MB; build with "
        "--no-offload-compress",
        plain_size >> 20U, limit >> 20U);
  std::string plain(plain_size, '\0');
  const size_t used = decompress(method, stream, plain);
  visit_plain(plain, visit);
  return version == 1 ? at + used : bytes.size();
}

}  // namespace

bool is_bundle(std::string_view bytes) {
  return bytes.starts_with(kPlainBundle) || bytes.starts_with(kCompressedBundle);
}

void visit_bundles(std::string_view bytes, const EntryVisitor& visit) {
  for (size_t start = 0; (start = bytes.find_first_not_of('\0')) != std::string_view::npos;) {
    bytes.remove_prefix(start);
    bytes.remove_prefix(bytes.starts_with(kCompressedBundle) ? visit_compressed(bytes, visit)
                                                             : visit_plain(bytes, visit));
  }
}

}  // namespace kernelgate
