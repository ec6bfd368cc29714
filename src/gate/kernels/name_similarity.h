#pragma once

// What kernels' names say about their being the same kernel.

#include <string>
#include <string_view>

namespace kernelgate {

/// Averaged call counts that differ by less than this share are equal.
inline constexpr double kCountSlack = 1e-4;

/// The name without the counter that Triton and XLA append; other names are unchanged.
std::string_view without_serial_number(std::string_view name);

/// A key that is equal for all template instances and all Tensile or CK tiles of one kernel.
/// Takes the result of `kernel_stem`.
std::string kernel_family(std::string_view stem);

}  // namespace kernelgate
