#pragma once

#include <memory>
#include <span>

#include "util/io/files.h"

struct gzFile_s;
struct ZSTD_DCtx_s;

namespace kernelgate {

inline constexpr size_t kMostExpansion = 400;

/// The most bytes that so many compressed bytes may turn into.
constexpr size_t largest_expansion(size_t compressed) {
  return (size_t{256} << 20U) + kMostExpansion * compressed;
}

/// A file's bytes, decompressed if the file is in gzip or zstd. Throws Error if the file is
/// unreadable, damaged or cut off, or expands more than any capture does.
class ByteSource {
 public:
  explicit ByteSource(const fs::path& path);

  /// Fills the buffer and returns its size, or a smaller count at the end of the file.
  size_t read(std::span<char> buffer);
  [[nodiscard]] bool compressed() const;
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  size_t read_zlib(std::span<char> buffer);
  size_t read_zstd(std::span<char> buffer);

  std::string name_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;  ///< Passes through all that is not gzip.
  std::unique_ptr<ZSTD_DCtx_s, size_t (*)(ZSTD_DCtx_s*)> zstd_;
  std::string block_ = std::string(size_t{1} << 15U, '\0');
  std::string_view unread_;  ///< The part of `block_` that is not yet used.
  bool in_frame_ = false;
  size_t produced_ = 0;
};

}  // namespace kernelgate
