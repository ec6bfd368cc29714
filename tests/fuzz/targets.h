#pragma once

#include <string_view>

#include "util/io/files.h"

namespace kernelgate {

/// Hands a file to the parser that a folder of tests/fuzz/seeds is named after. Refusing it is
/// fine. Throws std::logic_error if the parser contradicts itself.
void parse_as(std::string_view target, const fs::path& file);

}  // namespace kernelgate
