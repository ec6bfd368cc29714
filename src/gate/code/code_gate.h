#pragma once

// The verdict on two builds' machine code.

#include "model/report.h"

namespace kernelgate {

/// A report with a result for each kernel, and a row in the place of a workload for each
/// architecture. `earlier` is the base's suite, if that is known: what only the change's own rules
/// allow is listed as an edit of the gate.
Report compare_code(const BuiltCode& base, const BuiltCode& now, const Suite& suite,
                    const std::optional<Suite>& earlier = std::nullopt);

/// The report for a change whose base could not be had.
Report uncompared_code(const BuiltCode& now, const std::string& reason);

}  // namespace kernelgate
