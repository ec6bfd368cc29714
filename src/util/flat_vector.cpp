#include "util/flat_vector.h"

#include <sys/mman.h>

#include <cstdlib>
#include <cstring>
#include <new>

namespace kernelgate {
namespace {

/// From this size on the bytes have a mapping of their own, in whole huge pages.
constexpr size_t kHugePage = size_t{2} << 20U;

}  // namespace

Pages& Pages::operator=(Pages&& other) noexcept {
  std::swap(data_, other.data_);
  std::swap(size_, other.size_);
  return *this;
}

Pages::~Pages() {
  if (size_ >= kHugePage) {
    munmap(data_, size_);
  } else {
    std::free(data_);
  }
}

void Pages::grow_to(size_t bytes) {
  if (bytes <= size_) return;
  void* grown = nullptr;
  if (bytes < kHugePage) {
    grown = std::realloc(data_, bytes);
    if (grown == nullptr) throw std::bad_alloc();
  } else {
    bytes = (bytes + kHugePage - 1) / kHugePage * kHugePage;
    const bool mapped = size_ >= kHugePage;
    grown = mapped
                ? mremap(data_, size_, bytes, MREMAP_MAYMOVE)
                : mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (grown == MAP_FAILED) throw std::bad_alloc();
    madvise(grown, bytes, MADV_HUGEPAGE);  // Faulting in small pages costs as much as parsing.
    if (!mapped && size_ > 0) std::memcpy(grown, data_, size_);
    if (!mapped) std::free(data_);
  }
  data_ = grown;
  size_ = bytes;
}

}  // namespace kernelgate
