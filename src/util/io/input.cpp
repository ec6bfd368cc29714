#include "util/io/input.h"

#include <algorithm>
#include <utility>

#include "util/error.h"
#include "util/io/leftovers.h"
#include "util/text.h"

namespace kernelgate {
constexpr unsigned kInputBlock = 1U << 16U;

Input::Input(const fs::path& path) : name_(path), source_(path) {
  refill();
  refuse_git_leftovers(name_, buffer_);
  returns_end_lines_ = contains(buffer_, "\r") &&
                       buffer_.find_first_of(std::string_view("\n\0", 2)) == std::string::npos;
  if (returns_end_lines_) std::ranges::replace(buffer_, '\r', '\n');
}

size_t Input::read_source(std::span<char> buffer) {
  const size_t count = source_.read(buffer);
  if (returns_end_lines_) std::ranges::replace(buffer.first(count), '\r', '\n');
  return count;
}

bool Input::refill() {
  buffer_.erase(0, position_);
  passed_ += std::exchange(position_, 0);
  const size_t kept = buffer_.size();
  buffer_.resize(kept + kInputBlock);
  buffer_.resize(kept + read_source(std::span(buffer_).subspan(kept)));
  return buffer_.size() > kept;
}

size_t Input::read(std::span<char> buffer) {
  const size_t count = buffer_.copy(buffer.data(), buffer.size(), position_);
  position_ += count;
  return count + read_source(buffer.subspan(count));
}

std::optional<size_t> Input::file_offset() const {
  const auto start = source_.file_offset();
  return start && !returns_end_lines_ ? std::optional(*start + passed_ + position_) : std::nullopt;
}

std::optional<std::string_view> Input::read_line() {
  size_t end = buffer_.find('\n', position_);
  while (end == std::string::npos) {
    const size_t searched = buffer_.size() - position_;
    if (searched > kLongestLine) {
      throw Error("{}:{}: the line is longer than {} MB", name_, line_number_ + 1,
                  kLongestLine >> 20U);
    }
    if (!refill()) break;
    end = buffer_.find('\n', searched);
  }
  if (position_ == buffer_.size()) return std::nullopt;
  line_unterminated_ = end == std::string::npos;
  auto line = std::string_view(buffer_).substr(position_, end - position_);
  position_ = line_unterminated_ ? buffer_.size() : end + 1;
  ++line_number_;
  if (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

std::string read_head(const fs::path& path, size_t limit) {
  Input input(path);
  std::string text;
  std::error_code unknown;
  if (const auto size = fs::file_size(path, unknown); !unknown) text.reserve(std::min(size, limit));
  std::string block(kInputBlock, '\0');
  while (const size_t count =
             input.read({block.data(), std::min(block.size(), limit - text.size())}))
    text.append(block, 0, count);
  return text;
}

std::string read_whole_text(const fs::path& path, size_t limit) {
  std::string text = read_head(path, limit + 1);
  if (text.size() > limit) {
    throw Error("{}: larger than the limit of {} MB", path.string(), limit >> 20U);
  }
  return text;
}

std::string read_whole_text(const fs::path& path) {
  constexpr size_t kLongestStream = size_t{1} << 30U;
  return fs::is_regular_file(path) ? read_head(path, std::string::npos)
                                   : read_whole_text(path, kLongestStream);
}

}  // namespace kernelgate
