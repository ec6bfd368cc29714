#pragma once

// The MessagePack notes in which a code object describes its kernels.

#include <optional>
#include <string>
#include <vector>

#include "code/elf.h"

namespace kernelgate {

/// Hand-written kernels leave some of the figures out.
struct KernelMetadata {
  std::string_view symbol;  ///< The descriptor's.
  std::optional<uint32_t> vgprs;
  std::optional<uint32_t> sgprs;
  std::optional<uint32_t> vgpr_spills;
  std::optional<uint32_t> sgpr_spills;
  std::optional<uint32_t> most_work_items;
  bool uses_dynamic_stack = false;
};

struct ObjectMetadata {
  std::string target;  ///< "amdgcn-amd-amdhsa--gfx942". Empty before version 4.
  std::vector<KernelMetadata> kernels;
};

/// The symbols point into the file. Throws Error if a note is damaged.
ObjectMetadata read_metadata(const ElfFile& elf);

}  // namespace kernelgate
