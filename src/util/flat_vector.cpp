#include "util/flat_vector.h"

#include <sys/mman.h>

#include <cstdlib>
#include <new>

namespace kernelgate {
/// From this size on the bytes have a mapping of their own, in whole huge pages.
constexpr size_t kHugePage = size_t{2} << 20U;

void free_pages(std::span<std::byte> pages) {
  if (pages.size() < kHugePage) return std::free(pages.data());
  munmap(pages.data(), pages.size());
}

std::span<std::byte> grow_pages(std::span<std::byte> pages, size_t bytes) {
  if (bytes < kHugePage) {
    void* const grown = std::realloc(pages.data(), std::max<size_t>(bytes, 1));
    if (grown == nullptr) throw std::bad_alloc();
    return {static_cast<std::byte*>(grown), bytes};
  }
  bytes = (bytes + kHugePage - 1) / kHugePage * kHugePage;
  const bool mapped = pages.size() >= kHugePage;
  void* const grown =
      mapped ? mremap(pages.data(), pages.size(), bytes, MREMAP_MAYMOVE)
             : mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (grown == MAP_FAILED) throw std::bad_alloc();
  madvise(grown, bytes, MADV_HUGEPAGE);  // Faulting in small pages costs as much as parsing.
  if (!mapped) {
    std::ranges::copy(pages, static_cast<std::byte*>(grown));
    free_pages(pages);
  }
  return {static_cast<std::byte*>(grown), bytes};
}

}  // namespace kernelgate
