#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "util/io/text_source.h"

namespace kernelgate {

/// Streams a file's text as UTF-8, by blocks or by lines. The file may be compressed, and in any
/// Unicode encoding. Every function throws Error if the file is unreadable, damaged or cut off.
class Input {
 public:
  static constexpr size_t kLongestLine = size_t{16} << 20U;

  explicit Input(const fs::path& path);

  /// Returns the number of bytes put into the buffer, which is zero at the end of the text.
  size_t read(std::span<char> buffer);

  /// The next line without its ending, valid until the next call.
  std::optional<std::string_view> read_line();

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] size_t line_number() const { return line_number_; }
  /// Whether the line last read ended with the file instead of a newline.
  [[nodiscard]] bool line_unterminated() const { return line_unterminated_; }
  /// Where the next line starts in the file, if the file's bytes are the text itself.
  [[nodiscard]] std::optional<size_t> file_offset() const;

 private:
  size_t read_source(std::span<char> buffer);
  bool refill();

  std::string name_;
  TextSource source_;
  bool returns_end_lines_ = false;  ///< Bare carriage returns, as Excel on a Mac saves CSV.
  size_t passed_ = 0;
  std::string buffer_;
  size_t position_ = 0;
  size_t line_number_ = 0;
  bool line_unterminated_ = false;
};

/// Up to `limit` bytes from the start of the file's text.
std::string read_head(const fs::path& path, size_t limit);

/// All of a file's text. Throws Error if the text has more than `limit` bytes.
std::string read_whole_text(const fs::path& path, size_t limit);

/// All of a file's text, whatever its size. A pipe or a device may give at most 1 GB.
std::string read_whole_text(const fs::path& path);

}  // namespace kernelgate
