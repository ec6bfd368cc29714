#include "model/region_name.h"

#include "util/parsing/regex.h"
#include "util/text.h"

namespace kernelgate {
namespace {

/// Splits a name into text, number, text, ..., text.
std::vector<std::string> split_at_numbers(std::string_view name) {
  static const Regex kNumber(
      R"([[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}|0x[[:xdigit:]]+|)"
      R"([[:xdigit:]]{8,}\b|\d+)");
  const std::string marked =
      kNumber.replace_all(replace_all(std::string(name), "\x1f", " "), "\x1f\\0\x1f");
  const auto parts = split(marked, '\x1f');
  return {parts.begin(), parts.end()};
}

}  // namespace

std::string region_key(std::string_view name) {
  auto parts = split_at_numbers(name);
  for (size_t i = 1; i < parts.size(); i += 2) parts[i].assign(1, '#');
  return join(parts, "");
}

std::string region_group_name(const std::vector<std::string>& names) {
  auto common = split_at_numbers(names.front());
  for (const auto& name : names) {
    const auto parts = split_at_numbers(name);
    if (parts.size() != common.size()) return region_key(name);
    for (size_t i = 1; i < parts.size(); i += 2) {
      if (parts[i] != common[i]) common[i].assign(1, '#');
    }
  }
  return join(common, "");
}

}  // namespace kernelgate
