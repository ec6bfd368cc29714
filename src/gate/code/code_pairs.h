#pragma once

// Finds each kernel's counterpart in another build.

#include <span>

#include "model/code.h"

namespace kernelgate {

using KernelCodes = std::vector<const KernelCode*>;

/// One variant of a kernel on both sides. Either may be null.
struct CodePair {
  const KernelCode* base = nullptr;
  const KernelCode* now = nullptr;
  /// For an added kernel: another variant of it, or a removed kernel that it may stand in for.
  const KernelCode* predecessor = nullptr;

  [[nodiscard]] CodeResult result() const;
};

/// Puts each variant in a pair, with a kernel of its own architecture. Where code, name and file
/// leave a choice, kernels are paired by their rank in scratch, so that scratch grows in some pair
/// only if it does under every choice.
std::vector<CodePair> pair_code(KernelCodes base, KernelCodes now,
                                std::span<const RenameRule> renames = {});

KernelCodes addresses_of(std::span<const KernelCode> kernels);

}  // namespace kernelgate
