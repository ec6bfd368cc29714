#include "util/io/mapped_file.h"

#include <fcntl.h>
#include <sys/mman.h>

#include "util/error.h"

namespace kernelgate {

MappedFile::MappedFile(const fs::path& path) : size_(fs::file_size(path)) {
  if (size_ == 0) return;
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file) start_ = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (!file || start_ == MAP_FAILED)
    throw Error("{}: cannot read: {}", path.string(), system_error_text());
}

MappedFile::~MappedFile() {
  if (size_ > 0) munmap(start_, size_);
}

void MappedFile::drop_pages() const {
  madvise(start_, size_, MADV_DONTNEED);
}

}  // namespace kernelgate
