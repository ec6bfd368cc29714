#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kernelgate {

namespace fs = std::filesystem;

/// Owns a file descriptor. A negative descriptor stands for a failed open.
class Descriptor {
 public:
  explicit Descriptor(int fd = -1) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept;
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();

  [[nodiscard]] int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_;
};

/// A new private folder, removed with its contents on destruction.
class TempDir {
 public:
  explicit TempDir(const fs::path& parent = fs::temp_directory_path());
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;
  ~TempDir();

  [[nodiscard]] const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

/// The system's words for `errno`.
std::string system_error_text();

/// All of a file's bytes, as they are. Throws Error if the file cannot be read.
std::string read_file(const fs::path& path);

/// The last `limit` bytes of a file, as they are. Throws Error if the file cannot be read.
std::string read_tail(const fs::path& path, size_t limit);

/// A file's text as UTF-8, or nothing if there is no such file.
std::optional<std::string> text_on_disk(const fs::path& path);

/// The files in a folder and its sub-folders, sorted. The path of a file gives that file alone.
std::vector<fs::path> files_under(const fs::path& path);

/// The last lines of a log, for showing beside a failure.
std::string last_lines(std::string_view text, size_t count);

/// Replaces the file in one step, creating its folder: readers see the old content or the new,
/// never a part.
void write_file(const fs::path& path, std::string_view content);

using TextSink = std::function<void(std::string_view)>;
using TextProducer = std::function<void(const TextSink&)>;

/// Like `write_file`, for a text that is too large to be held whole.
void write_file_in_pieces(const fs::path& path, const TextProducer& produce);

/// Like `write_file`, but does not wait for the disk. For files that are easily made again.
void write_derived_file(const fs::path& path, std::string_view content);

void append_file(const fs::path& path, std::string_view content);

/// Turns each name into a distinct relative path that cannot leave a folder. `/` makes sub-folders.
fs::path safe_relative_path(std::string_view name);

}  // namespace kernelgate
