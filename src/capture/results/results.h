#pragma once

#include "capture/results/result_text.h"

namespace kernelgate {

/// No file of results may be larger.
inline constexpr size_t kLargestResults = size_t{256} << 20U;

/// The rows that the format describes. With no format, those of a known tool, else of tables, else
/// of lines that look alike. No two have one name. Throws Error if the text has such rows, and they
/// cannot be read.
FoundRows find_rows(const ResultText& text, const RowFormat& format = {});

/// Like `find_rows`, but finding none is an Error that says what to do.
Rows required_rows(const ResultText& text, const RowFormat& format);

}  // namespace kernelgate
