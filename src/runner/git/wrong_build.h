#pragma once

// A side that runs the wrong build makes any change pass. The warnings here are signs of a wrong
// build, not proof.

#include "runner/git/repository.h"
#include "runner/invocation_builder.h"

namespace kernelgate {

/// The command as a suite spells it. `{root}` replaces the current folder in absolute paths and in
/// a program that PATH finds there.
Command portable_command(const std::vector<std::string>& arguments);

/// A warning if the base's command leads into the new side's checkout, and nothing tells the
/// command which side it runs for.
std::optional<std::string> shared_code_warning(const InvocationBuilder& invocations,
                                               const Workload& workload);

/// A warning if the workload's program was built in the checkout before one of the `edited` files
/// was changed.
std::optional<std::string> stale_build_warning(const InvocationBuilder& invocations,
                                               const Workload& workload,
                                               const Repository& repository,
                                               const std::vector<fs::path>& edited);

}  // namespace kernelgate
