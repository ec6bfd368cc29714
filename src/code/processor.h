#pragma once

// What kernelgate knows of each AMD processor. The figures are those of LLVM's AMDGPU back end.

#include <cstdint>
#include <optional>
#include <string_view>

namespace kernelgate {

/// What the waves of a SIMD share. For RDNA, in wave32 and in WGP mode.
struct SimdLimits {
  uint32_t waves = 0;
  uint32_t vgprs = 0;
  uint32_t vgpr_granule = 0;
  uint32_t lds = 0;  ///< Shared among four SIMDs, as the barriers are.
  uint32_t barriers = 0;
};

struct Processor {
  uint8_t number = 0;  ///< The low byte of a code object's `e_flags`.
  std::string_view name;
  int generation = 0;  ///< 9 for gfx942, and 11 for gfx1100.
  std::optional<SimdLimits> limits;
};

/// Each gives null for a processor that is not known.
const Processor* find_processor(uint8_t number);
const Processor* find_processor(std::string_view name);

/// What one workgroup of a kernel takes.
struct Footprint {
  uint32_t rsrc1 = 0;  ///< The descriptor's word with the allocated VGPRs and the WGP mode.
  bool is_wave32 = false;
  uint32_t sgprs = 0;
  uint32_t lds = 0;
  uint32_t work_items = 0;
};

/// The most waves of the kernel that a SIMD can hold, if the processor's limits are known.
std::optional<uint32_t> occupancy(const Processor& processor, const Footprint& kernel);

}  // namespace kernelgate
