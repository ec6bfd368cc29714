#pragma once

#include "model/suite.h"
#include "util/io/files.h"

namespace kernelgate {

/// Checks the whole suite and expands its matrices. `settings` are "VAR=VALUE" overrides.
/// Throws Error, as "file:line: key: cause", at the first fault.
Suite load_suite(const fs::path& path, const std::vector<std::string>& settings = {});

Suite parse_suite(const std::string& text, const std::string& file,
                  const std::vector<std::string>& settings = {});

/// Parses another commit's version of a suite. A variable takes its value from `vars` if one of
/// the "VAR=VALUE" overrides in `given` names it, or if this version gives it no value.
Suite parse_other_suite(const std::string& text, const std::string& file, const StringMap& vars,
                        const std::vector<std::string>& given);

/// Reads only how a suite judges results, so the suite's variables need no values.
Policy load_policy(const fs::path& path);

/// Gives every workload this profiler. One that then has nothing to measure is judged by its
/// duration.
void override_profiler(Suite& suite, Profiler profiler);

/// The settings that decide whether two results of a workload are comparable.
StringMap definition_of(const Workload& workload);

/// A warning for each variable of a matrix that seems to hold a secret.
std::vector<std::string> matrix_secret_warnings(const Suite& suite);

}  // namespace kernelgate
