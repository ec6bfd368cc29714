#pragma once

// The parts of a report that are about machine code.

#include "report/views/views.h"

namespace kernelgate {

/// "2 kernels regressed; 5 changed, 40 same", over all architectures. Empty without such results.
std::string code_counts_text(const Report& report);

/// A sentence for each kernel that breaks a limit, the worst first, and then any remarks. Only the
/// first `most` are worded, and the others are empty.
std::vector<Text> code_sentences(const Report& report, size_t most);

/// A row for each architecture.
Table code_summary(const Report& report);

/// The kernels with their figures, the most notable first.
Document code_details(const Report& report, const ReportScope& scope);

}  // namespace kernelgate
