#include "util/io/line_blocks.h"

#include <fcntl.h>
#include <unistd.h>

#include "util/error.h"

namespace kernelgate {
namespace {

constexpr size_t kPage = 4096;

/// Copying from the page cache is much faster to the start of a page.
char* aligned_room(std::string& buffer, size_t bytes) {
  size_t space = bytes + 2 * kPage;
  buffer.resize(std::max(buffer.size(), space));
  void* start = buffer.data();
  return static_cast<char*>(std::align(kPage, bytes + kPage, start, space));
}

}  // namespace

LineBlocks::LineBlocks(const fs::path& path, size_t skipped, size_t block_bytes)
    : input_(path), block_bytes_(block_bytes) {
  while (input_.line_number() < skipped && input_.read_line()) {
  }
  if (const auto offset = input_.file_offset()) {
    file_ = Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    start_ = *offset;
    size_ = fs::file_size(path);
  }
}

std::optional<LineBlocks::Block> LineBlocks::next(std::string& buffer) {
  return file_ ? next_in_file(buffer) : next_in_stream(buffer);
}

void LineBlocks::refuse_if_too_long(size_t line_bytes) const {
  if (line_bytes > Input::kLongestLine) throw Error("{}: a line is too long", input_.name());
}

// A block has the lines that follow each newline in its part of the file.
std::optional<LineBlocks::Block> LineBlocks::next_in_file(std::string& buffer) {
  const size_t number = taken_++;
  const size_t from = number * block_bytes_;
  if (from >= size_ || start_ >= size_) return std::nullopt;
  for (size_t extra = std::min(kPage, block_bytes_);; extra *= 8) {
    const size_t wanted = std::min(block_bytes_ + extra, size_ - from);
    char* const room = aligned_room(buffer, wanted);
    if (pread(file_.get(), room, wanted, static_cast<off_t>(from)) != static_cast<ssize_t>(wanted))
      throw Error("{}: the file shrank while it was read; is it being written?", input_.name());
    std::string_view text(room, wanted);
    const size_t first = text.substr(0, block_bytes_).find('\n', std::max(start_ - 1, from) - from);
    if (first == std::string_view::npos) return Block{number, {}};
    size_t last = text.find('\n', block_bytes_);
    if (last == std::string_view::npos && from + wanted < size_) {
      refuse_if_too_long(extra);
      continue;
    }
    if (last == std::string_view::npos) {
      last = text.ends_with('\n') ? wanted - 1 : wanted;
      if (last == wanted) unterminated_ = true;
      room[last] = '\n';
    }
    return Block{number, {room + first + 1, last - first}};
  }
}

std::optional<LineBlocks::Block> LineBlocks::next_in_stream(std::string& buffer) {
  const std::lock_guard lock(mutex_);
  refuse_if_too_long(rest_.size());
  const size_t wanted = std::max(block_bytes_, rest_.size());
  char* const room = aligned_room(buffer, rest_.size() + wanted);
  const size_t count = input_.read({room + rest_.copy(room, rest_.size()), wanted});
  size_t size = rest_.size() + count;
  if (size == 0) return std::nullopt;
  if (count == 0) {
    unterminated_ = true;
    room[size++] = '\n';
  }
  const std::string_view text(room, size);
  const size_t end = text.rfind('\n') + 1;
  rest_ = text.substr(end);
  return Block{taken_++, text.substr(0, end)};
}

}  // namespace kernelgate
