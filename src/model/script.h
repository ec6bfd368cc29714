#pragma once

#include <functional>
#include <string>
#include <vector>

namespace kernelgate {

/// Says whether a shell finds a script's syntax valid.
using SyntaxCheck = std::function<bool(const std::string&)>;

/// Joins a script's `texts`, with one of `values` between each two, so that the shell takes every
/// value literally. A value with special characters is assigned to a variable at the start of the
/// script, and its place refers to that variable.
///
/// Where the shell expands nothing, as in single quotes, a reference needs another spelling. Such
/// places are found by asking `parses`. Without `parses` their values are lost, but never run.
std::string script_with_values(const std::vector<std::string>& texts,
                               const std::vector<std::string>& values, const SyntaxCheck& parses);

}  // namespace kernelgate
