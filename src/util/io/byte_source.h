#pragma once

#include <memory>
#include <span>

#include "util/io/files.h"

namespace kernelgate {

/// A file's bytes, through gzip or zstd if it starts like one of them. Throws Error if it is
/// unreadable, damaged or cut off, or expands more than any capture does.
class ByteSource {
 public:
  explicit ByteSource(const fs::path& path);
  ~ByteSource();

  /// Fills the buffer, or less of it at the end.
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
  std::string_view unread_;  ///< Of `raw_`.
  size_t consumed_ = 0;
  size_t produced_ = 0;
};

}  // namespace kernelgate
