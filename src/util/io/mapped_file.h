#pragma once

#include "util/io/files.h"

namespace kernelgate {

/// A file's bytes, which take memory only as they are read.
class MappedFile {
 public:
  /// Throws Error if the file cannot be read.
  explicit MappedFile(const fs::path& path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  [[nodiscard]] std::string_view bytes() const { return {static_cast<char*>(start_), size_}; }
  /// Gives back the memory of what has been read so far. The bytes stay readable.
  void drop_pages() const;

 private:
  void* start_ = nullptr;
  size_t size_ = 0;
};

}  // namespace kernelgate
