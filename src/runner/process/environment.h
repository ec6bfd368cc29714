#pragma once

#include <functional>
#include <string>

#include "model/command.h"
#include "runner/process/process.h"

namespace kernelgate {

/// This program's own environment.
const StringMap& own_environment();

/// Its value there, or empty.
std::string environment_value(const std::string& name);

/// Without CI tokens, the files through which a step steers its job, and rocprofv3's switches.
/// This is hygiene, not a sandbox.
StringMap scrubbed(StringMap environment);

using TextFor = std::function<std::string(const std::string&)>;

/// Joins what `reference` gives for each `${NAME}` and `literal` for the texts between them.
std::string fill_setting(std::string setting, const TextFor& literal, const TextFor& reference);

/// Sets each of `settings`, with its placeholders expanded and `${NAME}` taken from `environment`.
void apply_settings(StringMap& environment, const StringMap& settings, const StringMap& values);

/// A shell line that does the same, with what differs from our own environment. Secrets are masked.
std::string describe(const Invocation& invocation);

}  // namespace kernelgate
