#pragma once

#include <memory>
#include <span>

#include "util/io/files.h"

namespace kernelgate {

/// A file's bytes, decompressed if the file is in gzip or zstd. Throws Error if the file is
/// unreadable, damaged or cut off, or expands more than any capture does.
class ByteSource {
 public:
  explicit ByteSource(const fs::path& path);
  ~ByteSource();

  /// Fills the buffer and returns its size, or a smaller count at the end of the file.
  size_t read(std::span<char> buffer);
  [[nodiscard]] bool compressed() const { return decoder_ != nullptr; }

  class Decoder;

 private:
  size_t read_raw(std::span<char> buffer);
  bool refill();

  std::string name_;
  Descriptor file_;
  std::unique_ptr<Decoder> decoder_;
  std::string raw_;
  std::string_view unread_;  ///< The part of `raw_` that is not yet used.
  size_t consumed_ = 0;
  size_t produced_ = 0;
};

}  // namespace kernelgate
