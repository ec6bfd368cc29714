#pragma once

// A record is a file with one HistoryRun in it. A history can be rebuilt from its records.

#include "model/incident.h"
#include "util/io/files.h"

namespace kernelgate {

/// Reads a record, or a run.json, which `to_history_run` converts. Throws Error for any other file.
HistoryRun read_record(const fs::path& path,
                       const std::function<HistoryRun(const Run&)>& to_history_run);

/// Writes a run's record below `folder`, under a name made of the run's day and key.
void write_record(const HistoryRun& run, const fs::path& folder);

/// The run's key in the name of a record, or an empty text for any other name.
std::string record_key_in(const fs::path& path);

/// An incident's note lies beside the records, in the folder `incidents`.
void write_note(const IncidentNote& note, const fs::path& folder);
bool is_note_file(const fs::path& path);
/// Throws Error if the file is damaged.
IncidentNote read_note(const fs::path& path);

/// A note as one line of JSON, and back.
std::string note_text(const IncidentNote& note);
std::optional<IncidentNote> parse_note(const std::string& text);

/// A result as compressed bytes, and back. Unpacking throws Error if the bytes are damaged.
std::string pack_result(const HistoryResult& result);
HistoryResult unpack_result(std::string_view bytes);

}  // namespace kernelgate
