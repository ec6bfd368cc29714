#pragma once

#include <xxhash.h>

#include <cstdint>
#include <string_view>

namespace kernelgate {

/// Hashes a sequence of parts. Baselines store these hashes, so if code/ hashed other parts than it
/// does, all code would seem to have changed since its baseline.
class Hasher {
 public:
  Hasher& add(std::string_view bytes) {
    value_ = XXH3_64bits_withSeed(bytes.data(), bytes.size(), value_);
    return *this;
  }
  Hasher& add(uint64_t number) {
    return add(std::string_view(reinterpret_cast<const char*>(&number), sizeof(number)));
  }
  [[nodiscard]] uint64_t value() const { return value_; }

 private:
  uint64_t value_ = 0;
};

}  // namespace kernelgate
