#include "util/input.h"

#include <iconv.h>
#include <zlib.h>

#include <algorithm>
#include <fstream>

#include "util/error.h"

namespace kernelgate {
namespace {

constexpr unsigned kInputBlock = 1U << 16U;
constexpr size_t kLongestInputLine = size_t{16} << 20U;
constexpr size_t kLargestUtf16 = size_t{256} << 20U;

std::string from_utf16(std::string bytes, const std::string& name) {
  const std::unique_ptr<void, int (*)(iconv_t)> converter(iconv_open("UTF-8", "UTF-16"),
                                                          iconv_close);
  std::string text(bytes.size() * 2, '\0');
  char* in = bytes.data();
  char* out = text.data();
  size_t in_left = bytes.size();
  size_t out_left = text.size();
  iconv(converter.get(), &in, &in_left, &out, &out_left);
  if (in_left != 0) throw Error("{}: damaged UTF-16; save the file as UTF-8", name);
  text.resize(text.size() - out_left);
  return text;
}

}  // namespace

Input::Input(const fs::path& path) : name_(path), file_(gzopen(path.c_str(), "rbe"), gzclose) {
  if (!file_) throw Error("{}: cannot read: {}", name_, system_error_text());
  refill();
  if (buffer_.starts_with("\xFF\xFE") || buffer_.starts_with("\xFE\xFF")) {
    while (refill()) {
      if (buffer_.size() > kLargestUtf16) {
        throw Error("{}: too large to read as UTF-16; save the file as UTF-8", name_);
      }
    }
    buffer_ = from_utf16(std::move(buffer_), name_);
  } else if (buffer_.starts_with("\uFEFF")) {
    position_ = 3;
  }
}

bool Input::refill() {
  buffer_.erase(0, position_);
  position_ = 0;
  const size_t kept = buffer_.size();
  buffer_.resize(kept + kInputBlock);
  const int count = gzread(file_.get(), &buffer_[kept], kInputBlock);
  int code = Z_OK;
  gzerror(file_.get(), &code);
  if (code == Z_ERRNO) throw Error("{}: cannot read: {}", name_, system_error_text());
  if (code != Z_OK) throw Error("{}: the gzip data is damaged or cut off", name_);
  buffer_.resize(kept + static_cast<size_t>(count));
  return count > 0;
}

size_t Input::read(std::span<char> buffer) {
  if (position_ == buffer_.size()) refill();
  const size_t count = buffer_.copy(buffer.data(), buffer.size(), position_);
  position_ += count;
  return count;
}

std::optional<std::string_view> Input::read_line() {
  size_t end = buffer_.find('\n', position_);
  while (end == std::string::npos) {
    const size_t searched = buffer_.size() - position_;
    if (searched > kLongestInputLine) {
      throw Error("{}:{}: the line is longer than {} MB", name_, line_number_ + 1,
                  kLongestInputLine >> 20U);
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

bool is_plain_text(const fs::path& path) {
  std::string start(4096, ' ');
  std::ifstream(path).read(start.data(), std::ssize(start));
  return std::ranges::none_of(start, [](unsigned char c) { return c < '\t' || c == 0x1F; });
}

std::string read_text(const fs::path& path, size_t limit) {
  Input input(path);
  std::string text;
  std::string block(std::min<size_t>(limit, kInputBlock), '\0');
  while (text.size() < limit) {
    const size_t count = input.read(block);
    if (count == 0) break;
    text.append(block, 0, std::min(count, limit - text.size()));
  }
  return text;
}

std::string read_whole_text(const fs::path& path, size_t limit) {
  std::string text = read_text(path, limit + 1);
  if (text.size() > limit) {
    throw Error("{}: larger than the limit of {} MB", path.string(), limit >> 20U);
  }
  return text;
}

}  // namespace kernelgate
