#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace kernelgate {

/// A fault in the input or the environment, with a message written for the user.
class Error : public std::runtime_error {
 public:
  template <typename... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

}  // namespace kernelgate
