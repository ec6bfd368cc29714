#pragma once

// From the columns of tables, or the groups of a pattern, to rows.

#include "capture/results/tables.h"

namespace kernelgate {

/// The rows of all tables that have the format's columns. Throws Error if a number or a direction
/// is ambiguous.
FoundRows rows_of_tables(const ResultText& text, const RowFormat& format);

/// The titles of the first table that has numbers at all, or none.
Cells titles_of_any_table(const ResultText& text);

}  // namespace kernelgate
