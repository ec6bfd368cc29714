#pragma once

#include "runner/base/code_files.h"

namespace kernelgate {

/// The folder that holds one side's files. All paths are free of links.
struct Checkout {
  fs::path root;        ///< Where commands run.
  fs::path top = root;  ///< The top of the repository, which is `root` or lies above `root`.
  /// Folders whose files are not this side's even if they lie below `top`, such as base builds.
  std::vector<fs::path> foreign;

  [[nodiscard]] bool owns(const fs::path& path) const;
  /// The path from `top` to the file, if an absolute path leads here, through whatever links.
  [[nodiscard]] std::optional<fs::path> locate(const fs::path& path) const;
  /// Like `walk_folder`, over all that the checkout owns.
  void walk(const std::function<bool(const fs::directory_entry&)>& visit) const;
};

/// The change's checkout and another commit's, neither of which owns the other's files.
struct CheckoutPair {
  /// `other_root` corresponds to the root of `checkout`.
  CheckoutPair(Checkout checkout, const fs::path& other_root);

  /// The other checkout's own file at this path from the top. A link back to the change is none,
  /// and neither is a placeholder of Git LFS.
  [[nodiscard]] std::optional<fs::path> counterpart(const fs::path& relative) const;

  Checkout change;
  Checkout other;
};

}  // namespace kernelgate
