#pragma once

#include <string>

namespace kernelgate {

/// A style sheet or script of render/page/, by its file's name.
const std::string& page_file(const std::string& name);

}  // namespace kernelgate
