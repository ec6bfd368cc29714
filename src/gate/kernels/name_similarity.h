#pragma once

// What kernels' names and launches say about their being the same kernel.

#include <set>
#include <string>
#include <string_view>

#include "model/sample.h"

namespace kernelgate {

/// Averaged call counts that differ by less than this share are equal.
inline constexpr double kCountSlack = 1e-4;

/// The name without the counter that Triton and XLA append; other names are unchanged.
std::string without_serial_number(std::string_view name);

/// A key that is equal for all template instances and all Tensile or CK tiles of one kernel.
std::string kernel_family(std::string_view name);

/// The words of the function's own name that say what it computes, such as "add" and "rope".
std::set<std::string> operation_words(std::string_view name);

/// The share of the two names' words that only one of them has.
double name_distance(std::string_view a, std::string_view b);

/// How unlike the work of two kernels is, from zero up. Calls and launch shape weigh more than
/// time, which is what changes.
double work_distance(const KernelCost& cost, const KernelCost& other);

}  // namespace kernelgate
