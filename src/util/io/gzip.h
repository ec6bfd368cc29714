#pragma once

#include <string>
#include <string_view>

namespace kernelgate {

/// Compresses a text. The same text always gives the same bytes.
std::string gzip(std::string_view text);

/// Decompresses what `gzip` made. Throws Error if the bytes are damaged.
std::string gunzip(std::string_view bytes);

}  // namespace kernelgate
