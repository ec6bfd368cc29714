#pragma once

#include <string>
#include <vector>

#include "model/suite.h"
#include "util/io/files.h"

namespace kernelgate {

/// Checks the whole suite and expands its matrices. `settings` are "VAR=VALUE" overrides.
/// Throws Error, as "file:line: key: cause", at the first fault.
Suite load_suite(const fs::path& path, const std::vector<std::string>& settings = {});

Suite parse_suite(const std::string& text, const std::string& file,
                  const std::vector<std::string>& settings = {});

/// Another version of a loaded suite. It takes from `vars` those that it declares.
Suite parse_other_suite(const std::string& text, const std::string& file, const StringMap& vars);

/// How a suite judges results, without needing its variables.
Policy load_policy(const fs::path& path);

}  // namespace kernelgate
