#pragma once

#include <string>
#include <string_view>

namespace kernelgate {

/// Throws Error if git left something else in place of the file's content: a Git LFS pointer, or
/// the markers of a merge conflict. `text` may be only the start of the file.
void refuse_git_leftovers(const std::string& file, std::string_view text);

}  // namespace kernelgate
