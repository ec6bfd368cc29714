#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kernelgate {

/// The name with `#` for every number and hexadecimal id: the same for all ranges of one group.
std::string region_key(std::string_view name);

/// A name for ranges that share a key, with `#` only where they differ.
std::string region_group_name(const std::vector<std::string>& names);

}  // namespace kernelgate
