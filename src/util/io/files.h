#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace kernelgate {

namespace fs = std::filesystem;

/// Owns a file descriptor; a negative one stands for a failed open.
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

/// The file's bytes, or its last `limit` bytes. Throws Error if it cannot be read.
std::string read_file(const fs::path& path, size_t limit = std::string::npos);

/// The last lines of a log, for showing beside a failure.
std::string last_lines(std::string_view text, size_t count);

/// Replaces the file in one step, creating its folder: readers see the old or the new, never a
/// part.
void write_file(const fs::path& path, std::string_view content);

/// The same without waiting for the disk, for what is easily made again.
void write_derived_file(const fs::path& path, std::string_view content);

void append_file(const fs::path& path, std::string_view content);

/// A distinct relative path for each name, which stays inside its folder. `/` makes subfolders.
fs::path safe_relative_path(std::string_view name);

}  // namespace kernelgate
