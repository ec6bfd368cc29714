#pragma once

// The plain YAML in which baselines are written. A baseline can have millions of values, and
// yaml-cpp needs microseconds for each, so this layout is written and read without it.

#include "store/json/serializer.h"

namespace kernelgate {

/// Writes a tree as YAML, with numbers rounded for people. A map of plain values takes one line.
std::string yaml_text(const Json& tree);

/// The same document as JSON, in which every scalar is a string. Throws FieldError for all YAML
/// that is laid out otherwise than by `yaml_text`, or has rare escapes; that needs a full parser.
std::string json_of_yaml_text(std::string_view text);

}  // namespace kernelgate
