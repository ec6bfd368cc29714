#include "util/io/leftovers.h"

#include <algorithm>

#include "util/error.h"

namespace kernelgate {

void refuse_git_leftovers(const std::string& file, std::string_view text) {
  if (text.starts_with("version https://git-lfs.github.com/spec/"))
    throw Error(
        "{}: this is a Git LFS pointer, not the file itself; run `git lfs pull`, or give "
        "actions/checkout `lfs: true`",
        file);
  const size_t start = text.starts_with("<<<<<<< ") ? 0 : text.find("\n<<<<<<< ");
  if (text.find("\n>>>>>>> ", text.find("\n=======", start)) == std::string_view::npos) return;
  throw Error("{}:{}: the file has the markers of a merge conflict; resolve the conflict", file,
              std::ranges::count(text.substr(0, start + 1), '\n') + 1);
}

}  // namespace kernelgate
