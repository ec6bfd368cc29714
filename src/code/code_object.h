#pragma once

#include "code/elf.h"
#include "model/code.h"

namespace kernelgate {

struct CodeObject {
  std::string arch;
  bool is_known = false;            ///< Whether kernelgate knows the processor.
  uint64_t hash = 0;                ///< Of all its code and data.
  std::vector<KernelCode> kernels;  ///< Under their symbols' names, and without a file.
};

/// Reads a linked code object. `launch_lds` is the LDS that every launch is known to add. Throws
/// Error if the object is damaged or too old.
CodeObject read_code_object(const ElfFile& elf, uint32_t launch_lds);

}  // namespace kernelgate
