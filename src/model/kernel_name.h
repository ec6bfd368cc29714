#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace kernelgate {

/// Demangled, and without the `.kd` ending that profilers leave on.
std::string normalize_kernel_name(std::string_view name);

/// The function's own name, without return type, namespaces, template arguments or parameters.
std::string kernel_stem(std::string_view name);

/// Whether the glob fits the full name, the name as tables show it, or its stem.
bool kernel_matches(const std::string& glob, const std::string& name);

/// A short label for each name, distinct from the labels of the others.
std::map<std::string, std::string> short_kernel_names(const std::vector<std::string>& names);

/// Likewise, for names that are no function's.
std::map<std::string, std::string> short_names(const std::vector<std::string>& names);

}  // namespace kernelgate
