#pragma once

// The files from which a history can be rebuilt.

#include <functional>

#include "model/history.h"
#include "util/io/files.h"

namespace kernelgate {

/// Reads a record, or a run, which `condense` turns into one. Throws Error for anything else.
Record read_record(const fs::path& path, const std::function<Record(const Run&)>& condense);

/// Writes a file below `folder` whose name is the record's alone.
void write_record(const Record& record, const fs::path& folder);

/// The key in the name of such a file; empty for any other name.
std::string record_key_in(const fs::path& path);

/// An entry as compressed bytes, and back. Unpacking throws Error if they are damaged.
std::string pack_entry(const Entry& entry);
Entry unpack_entry(std::string_view bytes);

}  // namespace kernelgate
