#pragma once

#include <functional>
#include <string>

#include "model/command.h"
#include "runner/process/process.h"

namespace kernelgate {

/// This program's own environment.
const StringMap& own_environment();

/// A variable of this program's environment, or `if_empty` if the variable is unset or empty.
std::string environment_value(const std::string& name, const std::string& if_empty = "");

/// The environment without CI tokens, the files through which a step steers its job, and
/// rocprofv3's switches. This is hygiene, not a sandbox.
StringMap scrubbed(StringMap environment);

using TextFor = std::function<std::string(const std::string&)>;

/// Rewrites a setting: `reference` replaces each `${NAME}`, and `literal` each text between the
/// references.
std::string fill_setting(std::string setting, const TextFor& literal, const TextFor& reference);

/// Sets each of `settings`, with its placeholders expanded and `${NAME}` taken from `environment`.
void apply_settings(StringMap& environment, const StringMap& settings, const StringMap& values);

/// A shell line that repeats the invocation, with the variables that differ from this program's
/// environment. Secrets are masked.
std::string describe(const Invocation& invocation);

}  // namespace kernelgate
