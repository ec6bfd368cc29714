#pragma once

// The judge's reasons and evidence as sentences. Nothing here decides anything.

#include <string>
#include <vector>

#include "gate/verdict/judge.h"

namespace kernelgate {

inline constexpr std::string_view kInterruptedReason =
    "the job was interrupted; continue it with --resume";

/// Why the workload has its status. Empty for a plain pass. The result must have its flags and
/// rows.
std::string reason_text(Reason reason, const Evidence& evidence, const WorkloadResult& result);

/// How the change's executions of one kind went, and what the base and the baseline show of that.
std::string outcome_text(const Outcomes& outcomes);

/// The differences as one clause, to follow "because".
std::string differences_text(const std::vector<Difference>& differences);

/// What the report should say of the evidence besides the reason.
std::vector<std::string> evidence_notes(const Evidence& evidence);

/// Notes, once, how the base's machine differed in ways that don't stop a comparison.
void add_environment_notes(Report& report, const Origin& base);

}  // namespace kernelgate
