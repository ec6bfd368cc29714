#pragma once

#include <xxhash.h>

#include <cstdint>
#include <string_view>

namespace kernelgate {

/// A hash for tables in memory. A value that is stored needs `fingerprint` instead.
inline uint64_t quick_hash(std::string_view text, uint64_t seed = 0) {
  return XXH3_64bits_withSeed(text.data(), text.size(), seed);
}

struct QuickHash {
  using is_transparent = void;
  size_t operator()(std::string_view text) const { return quick_hash(text); }
};

}  // namespace kernelgate
