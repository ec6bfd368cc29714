#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace kernelgate {

inline constexpr size_t kLongestLabel = 64;

/// The demangled name, without the `.kd` ending that profilers leave on.
std::string normalize_kernel_name(std::string_view name);

/// The normalized name without the id that -fgpu-rdc gives a static kernel, which differs with the
/// build's folder.
std::string name_in_any_build(std::string_view name);

/// The function's own name, without return type, namespaces, template arguments or parameters.
std::string kernel_stem(std::string_view name);

/// Whether the glob matches the kernel's full name, its name in tables, or its stem.
bool kernel_matches(const std::string& glob, const std::string& name);

/// A pattern by which rocprofv3, which searches the demangled names, selects this kernel alone.
std::string kernel_regex(const std::string& name);

/// A short label for each kernel name. No two names get the same label.
std::map<std::string, std::string> short_kernel_names(const std::vector<std::string>& names);

/// A short, distinct label for each name that is not a function's, such as a region's. Names of
/// up to `longest` bytes stay whole.
std::map<std::string, std::string> short_names(const std::vector<std::string>& names,
                                               size_t longest = kLongestLabel);

}  // namespace kernelgate
