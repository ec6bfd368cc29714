#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "util/io/input.h"

namespace kernelgate {

/// Hands out a text file's lines in numbered blocks, to any number of threads. A plain file is read
/// by all the threads at once. Failures throw Error.
class LineBlocks {
 public:
  struct Block {
    size_t number;
    /// Whole lines, each with its newline. Eight more bytes can be read past the text's end.
    std::string_view text;
  };

  /// Begins after the first `skipped` lines. `skipped` must be at least 1.
  LineBlocks(const fs::path& path, size_t skipped, size_t block_bytes);

  /// Reads the next block into `buffer`, which belongs to the calling thread.
  std::optional<Block> next(std::string& buffer);
  /// Whether the last line had no newline of its own. Valid once all blocks are taken.
  [[nodiscard]] bool unterminated() const { return unterminated_; }

 private:
  std::optional<Block> next_in_file(std::string& buffer);
  std::optional<Block> next_in_stream(std::string& buffer);
  void refuse_if_too_long(size_t line_bytes) const;

  Input input_;
  size_t block_bytes_;
  std::atomic<size_t> taken_ = 0;
  std::atomic<bool> unterminated_ = false;

  Descriptor file_;  ///< Open if the file can be read at any offset.
  size_t start_ = 0;
  size_t size_ = 0;

  std::mutex mutex_;
  std::string rest_;  ///< The start of the next block's first line, when reading a stream.
};

}  // namespace kernelgate
