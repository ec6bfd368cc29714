#pragma once

#include <memory>
#include <optional>
#include <span>

#include "util/io/files.h"

namespace kernelgate {

/// A file's text as UTF-8 without a byte order mark, whichever Unicode encoding the file has.
/// Throws Error as ByteSource does, and for damaged UTF-16.
class TextSource {
 public:
  explicit TextSource(const fs::path& path);
  ~TextSource();

  /// Fills the buffer and returns its size, or a smaller count at the end of the text.
  size_t read(std::span<char> buffer);
  /// Where the text starts in the file, if the file's bytes from there on are the text itself.
  [[nodiscard]] std::optional<size_t> file_offset() const;

 private:
  struct Streams;
  std::unique_ptr<Streams> streams_;
};

}  // namespace kernelgate
