#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace kernelgate {

/// An enum with a function `names(Enum)` beside it that spells its values in order.
template <typename T>
concept NamedEnum = std::is_enum_v<T> && requires(T value) { names(value); };

template <NamedEnum Enum>
std::string name_of(Enum value) {
  return names(value).at(static_cast<size_t>(value));
}

template <NamedEnum Enum>
std::optional<Enum> enum_named(std::string_view name) {
  const auto all = names(Enum{});
  for (size_t i = 0; i < all.size(); ++i) {
    if (all[i] == name) return static_cast<Enum>(i);
  }
  return std::nullopt;
}

template <NamedEnum Enum>
std::vector<std::string> names_of() {
  const auto all = names(Enum{});
  return {all.begin(), all.end()};
}

}  // namespace kernelgate
