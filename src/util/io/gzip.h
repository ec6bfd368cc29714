#pragma once

#include <string>
#include <string_view>

namespace kernelgate {

/// The same text always gives the same bytes.
std::string gzip(std::string_view text);

/// For data of our own. Throws Error if it is damaged.
std::string gunzip(std::string_view bytes);

}  // namespace kernelgate
