#pragma once

#include <functional>
#include <string>
#include <vector>

#include "model/bisection.h"

namespace kernelgate {

/// How a commit compares with the good one; nothing to stop the search.
using TestCommit = std::function<std::optional<WorkloadResult>(const std::string& commit)>;

/// `commits` are those after the good one, oldest first, ending with the bad one, which is tested
/// first. A commit that cannot be judged is stepped over.
Bisection bisect(const std::string& good, const std::vector<std::string>& commits,
                 const TestCommit& test);

}  // namespace kernelgate
