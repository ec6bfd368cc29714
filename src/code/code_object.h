#pragma once

#include "code/elf.h"
#include "model/code.h"

namespace kernelgate {

/// The kernels of one linked code object, under their symbols' names and without a file.
/// `launch_lds` is the LDS that every launch is known to add. Throws Error if the object is damaged
/// or too old.
BuiltCode read_code_object(const ElfFile& elf, uint32_t launch_lds);

}  // namespace kernelgate
