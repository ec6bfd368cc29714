#include "util/io/spill_list.h"

#include <fcntl.h>
#include <unistd.h>

#include "util/error.h"

namespace kernelgate {

void SpillFile::write(std::span<const std::byte> bytes, size_t offset) {
  if (!file_) {
    const TempDir folder;
    file_ = Descriptor(open((folder.path() / "spill").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  }
  if (pwrite(file_.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset)) !=
      std::ssize(bytes)) {
    throw Error("cannot write a temporary file in {}; free some space, or set TMPDIR",
                fs::temp_directory_path().string());
  }
}

void SpillFile::read(std::span<std::byte> bytes, size_t offset) const {
  if (pread(file_.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset)) !=
      std::ssize(bytes))
    throw Error("cannot read a temporary file back: {}", system_error_text());
}

}  // namespace kernelgate
