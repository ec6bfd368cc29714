#pragma once

#include <functional>
#include <string>
#include <vector>

#include "model/bisection.h"

namespace kernelgate {

/// Checks a commit against the good commit. Returning nothing stops the search.
using TestCommit =
    std::function<std::optional<WorkloadResult>(const std::string& commit, bool with_accuracy)>;

/// `commits` follow the good commit, oldest first, and end with the bad commit, which is tested
/// first. A commit that cannot be judged is stepped over. Unless it is given, what is sought is
/// what the bad commit shows.
Bisection bisect(const std::string& good, const std::vector<std::string>& commits,
                 const TestCommit& test, std::optional<Sought> sought = {});

}  // namespace kernelgate
