#include "util/io/files.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

#include "util/error.h"
#include "util/io/input.h"
#include "util/text.h"
#include "util/unicode.h"

namespace kernelgate {
namespace {

bool write_all(const Descriptor& file, std::string_view content) {
  while (!content.empty()) {
    const ssize_t written = write(file.get(), content.data(), content.size());
    if (written < 0) return false;
    content.remove_prefix(static_cast<size_t>(written));
  }
  return true;
}

void create_parent(const fs::path& path) {
  std::error_code ignored;  // Opening the file reports the failure.
  fs::create_directories(path.parent_path(), ignored);
}

void replace_file(const fs::path& path, const TextProducer& produce, bool durably) {
  create_parent(path);
  const std::string draft = fmt::format("{}.{}.tmp", path.string(), getpid());
  const auto check = [&](bool worked) {
    if (!worked) throw Error("{}: cannot write: {}", path.string(), system_error_text());
  };
  const Descriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  try {
    check(static_cast<bool>(file));
    produce([&](std::string_view piece) { check(write_all(file, piece)); });
    check((!durably || fdatasync(file.get()) == 0) && rename(draft.c_str(), path.c_str()) == 0);
  } catch (...) {
    unlink(draft.c_str());
    throw;
  }
}

}  // namespace

Descriptor::Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(fd_, other.fd_);
  return *this;
}

Descriptor::~Descriptor() {
  if (fd_ >= 0) close(fd_);
}

TempDir::TempDir(const fs::path& parent) {
  std::string pattern = fs::absolute(parent / "kernelgate-XXXXXX");
  create_parent(pattern);
  if (mkdtemp(pattern.data()) == nullptr) {
    throw Error("{}: cannot create a folder here: {}", parent.string(), system_error_text());
  }
  path_ = pattern;
}

TempDir::~TempDir() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string system_error_text() {
  return std::generic_category().message(errno);
}

std::string read_file(const fs::path& path) {
  return read_tail(path, std::string::npos);
}

std::string read_tail(const fs::path& path, size_t limit) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) throw Error("{}: cannot read: {}", path.string(), system_error_text());
  if (limit != std::string::npos) lseek(file.get(), -static_cast<off_t>(limit), SEEK_END);
  std::string content;
  std::error_code unknown;
  if (const auto size = fs::file_size(path, unknown); !unknown)
    content.reserve(std::min(size, limit));
  std::array<char, 16384> block;
  while (const ssize_t count = read(file.get(), block.data(), block.size())) {
    if (count < 0) throw Error("{}: cannot read: {}", path.string(), system_error_text());
    content.append(block.data(), static_cast<size_t>(count));
  }
  return content;
}

std::optional<std::string> text_on_disk(const fs::path& path) {
  return fs::exists(path) ? std::optional(read_whole_text(path)) : std::nullopt;
}

std::vector<fs::path> files_under(const fs::path& path) {
  if (!fs::exists(path)) throw Error("{}: no such file or folder", path.string());
  if (fs::is_regular_file(path)) return {path};
  if (!fs::is_directory(path))
    throw Error("{}: not a file or a folder; save a pipe's data first", path.string());
  std::vector<fs::path> files;
  for (const auto& entry : fs::recursive_directory_iterator(path)) {
    if (entry.is_regular_file()) files.push_back(entry);
  }
  std::ranges::sort(files);
  return files;
}

std::string last_lines(std::string_view text, size_t count) {
  constexpr size_t kLongestLine = 300;
  constexpr size_t kSearched = 1 << 20;
  text = trim(text.substr(text.size() - std::min(text.size(), kSearched)));
  const auto lines = split(text, '\n');
  std::vector<std::string> last;
  for (size_t i = lines.size() - std::min(count, lines.size()); i < lines.size(); ++i) {
    last.push_back(shorten(printable(lines[i]), kLongestLine));
  }
  return join(last, "\n");
}

void write_file(const fs::path& path, std::string_view content) {
  replace_file(
      path, [&](const TextSink& sink) { sink(content); }, true);
}

void write_file_in_pieces(const fs::path& path, const TextProducer& produce) {
  replace_file(path, produce, true);
}

void write_derived_file(const fs::path& path, std::string_view content) {
  replace_file(
      path, [&](const TextSink& sink) { sink(content); }, false);
}

void append_file(const fs::path& path, std::string_view content) {
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  if (!file || !write_all(file, content)) {
    throw Error("{}: cannot write: {}", path.string(), system_error_text());
  }
}

fs::path safe_relative_path(std::string_view name) {
  constexpr size_t kLongest = 200;  // File systems stop at 255, and callers add an extension.
  fs::path path;
  for (const auto segment : split(name, '/')) {
    std::string safe = segment.empty() ? "%" : percent_encoded(segment, "_-=+,@.");
    if (safe.starts_with('.')) safe = "%2E" + safe.substr(1);
    path /= safe.size() > kLongest ? safe.substr(0, kLongest) + "~" + fingerprint(segment) : safe;
  }
  return path;
}

}  // namespace kernelgate
