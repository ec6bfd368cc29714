#pragma once

#include <span>

#include "code/elf.h"

namespace kernelgate {

inline constexpr size_t kDescriptorSize = 64;

/// A code object's constants and variables, as if no kernel's descriptor lay between them, so that
/// a kernel which is added moves nothing.
class DataLayout {
 public:
  /// `descriptors` are addresses, in order.
  DataLayout(const ElfFile& elf, std::span<const uint64_t> descriptors,
             std::span<const ElfRelocation> relocations);

  /// Of all the data. Code that has the address of one table may read another, because a compiler
  /// folds the -2 of `table[i - 2]` into that address.
  [[nodiscard]] uint64_t hash() const { return hash_; }
  /// Whether the data holds the address of a function, as a table of virtual functions does.
  [[nodiscard]] bool points_to_code() const { return points_to_code_; }
  /// Stands for any address, by its distance from the data.
  [[nodiscard]] uint64_t place_of(uint64_t address) const;

 private:
  struct Piece {
    uint64_t address = 0;
    uint64_t end = 0;
    uint64_t place = 0;  ///< The size of the pieces before it.
  };

  std::vector<Piece> pieces_;
  uint64_t hash_ = 0;
  bool points_to_code_ = false;
};

}  // namespace kernelgate
