#pragma once

#include "util/io/sqlite.h"

namespace kernelgate {

/// Opens a history at the present schema version, creating or migrating it. Throws Error, and
/// leaves the file untouched, if the file is damaged, another program's or a later kernelgate's.
Database open_history(const fs::path& path);

}  // namespace kernelgate
