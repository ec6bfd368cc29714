#pragma once

#include "model/sample.h"

namespace kernelgate {

/// How often one profile calls its kernels, compared with another.
struct CallFactor {
  double ratio = 1;  ///< That of the kernel with the most calls.
  /// Most calls are of several kernels whose calls all rose or all fell. A change to the code
  /// rarely does that, and another amount of work always does.
  bool is_broad = false;
  bool is_uniform = true;  ///< Every kernel that both have has this ratio.
  double calls = 0;        ///< Of the kernel with the most calls, in the second profile.
};

CallFactor call_factor(const Profile& base, const Profile& now);

}  // namespace kernelgate
