#pragma once

#include "jobs/job_context.h"
#include "model/report.h"

namespace kernelgate {

/// Gives a red report the commands that reproduce it and accept it. They leave out the values of
/// variables, because the report may become public. `base` is the flag that gives the base,
/// with its value, or empty.
void add_next_steps(Report& report, const JobOptions& options, const Suite& suite,
                    const std::vector<std::string>& base);

}  // namespace kernelgate
