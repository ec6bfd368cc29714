#pragma once

// Gets the two builds whose machine code `kernelgate code` compares.

#include "jobs/base_side.h"

namespace kernelgate {

struct CodeOptions {
  /// BASE and NEW. Beside a base commit, these are paths in the checkout instead, and without any
  /// the suite's `code` keys name the files.
  std::vector<std::string> paths;
  std::vector<std::string> archs;  ///< Globs. Empty for all architectures.
  JobOptions job;
  BaseOptions base;
  std::optional<std::string> build;
  bool rules_from_base = false;

  [[nodiscard]] bool names_both_sides() const {
    return paths.size() == 2 && !base.dir && !base.ref && !build && !rules_from_base;
  }
};

/// Throws Error if the new build cannot be read, or an old build that the paths name.
Report run_code(const CodeOptions& options);

}  // namespace kernelgate
