#pragma once

// Reads from a binary file, whose offsets and sizes may be anything.

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "util/error.h"

namespace kernelgate {

static_assert(std::endian::native == std::endian::little, "GPU code is read in place");

[[noreturn]] inline void fail_as_damaged(std::string_view cause) {
  throw Error("{}, so the file is cut off or damaged; build or copy it again", cause);
}

/// Throws Error, which names `what`, if the part is not wholly within the bytes.
inline std::string_view slice(std::string_view bytes, uint64_t offset, uint64_t size,
                              std::string_view what) {
  if (offset > bytes.size() || size > bytes.size() - offset)
    fail_as_damaged(fmt::format("{} is out of range", what));
  return bytes.substr(offset, size);
}

template <typename Number>
Number number_at(std::string_view bytes, uint64_t offset, std::string_view what) {
  Number number = 0;
  std::memcpy(&number, slice(bytes, offset, sizeof(number), what).data(), sizeof(number));
  return number;
}

}  // namespace kernelgate
