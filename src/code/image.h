#pragma once

#include <map>
#include <optional>
#include <unordered_map>

#include "code/data_layout.h"
#include "code/instructions.h"
#include "model/code.h"
#include "util/hash.h"

namespace kernelgate {

/// The address of each kernel's descriptor, by its symbol.
using Descriptors = std::unordered_map<std::string_view, uint64_t, QuickHash>;

struct FollowedKernel {
  CodeHash hash;
  bool calls = false;
};

/// A code object as it would lie in the GPU's memory. All functions throw Error if it is damaged.
class Image {
 public:
  /// The file must outlive the image. `generation` is the processor's, or zero if that is not
  /// known.
  Image(const ElfFile& elf, int generation);

  [[nodiscard]] const Descriptors& descriptors() const { return descriptors_; }
  [[nodiscard]] std::string_view descriptor_at(uint64_t address) const;

  /// Of the whole image, with its addresses.
  [[nodiscard]] uint64_t hash() const { return hash_; }

  /// Hashes a kernel with all the functions that it leads to. With a dynamic stack, any call may be
  /// through a pointer.
  FollowedKernel follow(uint64_t descriptor, bool may_have_dynamic_stack);

 private:
  struct Function {
    uint64_t size = 0;  ///< Zero in hand-written code that does not state it.
    bool is_kernel = false;
    std::optional<ScannedFunction> scanned;
  };

  [[nodiscard]] const ElfSection* section_of(uint64_t address) const;
  [[nodiscard]] uint64_t entry_of(uint64_t descriptor) const;
  [[nodiscard]] std::string_view code_of(uint64_t function) const;
  const ScannedFunction& scanned(uint64_t function);
  /// Real code takes a few steps for each byte, and overlapping symbols could take any number.
  void spend(uint64_t steps);

  int generation_;
  std::vector<const ElfSection*> loaded_;  ///< By address.
  Descriptors descriptors_;
  std::map<uint64_t, Function> functions_;
  std::map<uint64_t, ElfRelocation> relocations_;  ///< By their places.
  std::optional<DataLayout> data_;
  uint64_t hash_ = 0;
  uint64_t steps_left_;
};

}  // namespace kernelgate
