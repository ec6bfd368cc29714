#pragma once

#include "util/io/sqlite.h"

namespace kernelgate {

/// Opens a history at the present schema version, creating or migrating it. Throws Error, and
/// leaves the file untouched, if it is another program's, a later kernelgate's or damaged.
Database open_history(const fs::path& path);

}  // namespace kernelgate
