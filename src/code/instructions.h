#pragma once

// Finds the addresses in a function's machine code. That takes no disassembler, because the code is
// position-independent: it computes each address by adding a literal to the program counter.

#include <cstdint>
#include <string_view>
#include <vector>

namespace kernelgate {

struct ScannedFunction {
  /// Of the instructions, without the literals that lead to `targets`. If `is_opaque`, of nothing
  /// but their number.
  uint64_t hash = 0;
  std::vector<uint64_t> targets;  ///< The addresses that it computes, except to branch in itself.
  bool calls = false;
  bool is_opaque = false;  ///< It uses the program counter in a way that is not known.
};

/// `generation` is the processor's, or zero if that is not known.
ScannedFunction scan_function(std::string_view code, uint64_t address, int generation);

/// The code without the instructions that only fill the room up to the next function.
std::string_view without_padding(std::string_view code);

}  // namespace kernelgate
