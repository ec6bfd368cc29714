#pragma once

// The files from which a history can be rebuilt.

#include <functional>

#include "model/history.h"
#include "util/io/files.h"

namespace kernelgate {

/// Reads a record, or a run, which `to_history_run` turns into one. Throws Error for anything else.
HistoryRun read_record(const fs::path& path,
                       const std::function<HistoryRun(const Run&)>& to_history_run);

/// Writes a file below `folder` whose name is the record's alone.
void write_record(const HistoryRun& run, const fs::path& folder);

/// The key in the name of such a file; empty for any other name.
std::string record_key_in(const fs::path& path);

/// An entry as compressed bytes, and back. Unpacking throws Error if they are damaged.
std::string pack_result(const HistoryResult& result);
HistoryResult unpack_result(std::string_view bytes);

}  // namespace kernelgate
