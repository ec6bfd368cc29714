#pragma once

// A side that runs the wrong build passes anything. These are signs of it, and no proof.

#include "runner/git/repository.h"
#include "runner/invocation_builder.h"

namespace kernelgate {

/// The command as a suite spells it, with `{root}` for what it finds in the current folder by an
/// absolute path or through PATH.
Command portable_command(const std::vector<std::string>& arguments);

/// If the base side's command leads into the new side's checkout, and cannot tell which side it is.
std::optional<std::string> shared_code_warning(const InvocationBuilder& invocations,
                                               const Workload& workload);

/// If its program was built in the checkout, before one of these files was edited.
std::optional<std::string> stale_build_warning(const InvocationBuilder& invocations,
                                               const Workload& workload,
                                               const Repository& repository,
                                               const std::vector<fs::path>& edited);

}  // namespace kernelgate
