#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace kernelgate {

/// For tables of long names: four multiplications at a time, where std::hash waits for each.
inline uint64_t quick_hash(std::string_view text, uint64_t seed = 0) {
  const auto mixed = [](uint64_t state, uint64_t word) {
    const uint64_t product = (state ^ word) * 0x9E3779B97F4A7C15;
    return product ^ (product >> 32U);
  };
  const auto word_at = [&](size_t at) {
    uint64_t word = 0;
    std::memcpy(&word, text.data() + at, sizeof(word));
    return word;
  };
  std::array<uint64_t, 4> lanes{seed, text.size(), 1, 2};
  size_t at = 0;
  for (; at + 32 <= text.size(); at += 32) {
    lanes = {mixed(lanes[0], word_at(at)), mixed(lanes[1], word_at(at + 8)),
             mixed(lanes[2], word_at(at + 16)), mixed(lanes[3], word_at(at + 24))};
  }
  for (; at + 8 <= text.size(); at += 8) lanes[0] = mixed(lanes[0], word_at(at));
  if (text.size() >= 8) {
    lanes[1] = mixed(lanes[1], word_at(text.size() - 8));
  } else {
    for (const char c : text) lanes[1] = lanes[1] << 8U | static_cast<unsigned char>(c);
  }
  return mixed(mixed(lanes[0], 1) + lanes[1], mixed(lanes[2], 1) + lanes[3]);
}

struct QuickHash {
  size_t operator()(std::string_view text) const { return quick_hash(text); }
};

}  // namespace kernelgate
