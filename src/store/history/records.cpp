#include "store/history/records.h"

#include "store/json/sample_fields.h"
#include "store/json/versioned_file.h"
#include "util/io/gzip.h"
#include "util/parsing/dates.h"
#include "util/parsing/regex.h"
#include "util/text.h"

namespace kernelgate {

void fields(auto& a, Reading& reading) {
  fields(a, reading.metric);
  a.required("value", reading.value);
  a("noise", reading.noise);
}

void fields(auto& a, HistoryResult& result) {
  identity_fields(a, result);
  a.unless_empty("tags", result.tags);
  a("renamed_from", result.renamed_from);
  a("metrics", result.readings);
  a("executions", result.executions);
  a("accuracy", result.accuracy);
  a("disturbed", result.disturbed);
  a("inconclusive", result.inconclusive);
  a("flaky", result.flaky);
  a("typical", result.typical);
}

void fields(auto& a, HistoryRun& run) {
  a.required("key", run.key);
  fields(a, run.origin);
  fields(a, run.context);
  a("sequence", run.sequence);
  a.if_known("repeat", run.repeat);
  a("workloads", run.workloads);
}

void fields(auto& a, IncidentNote& note) {
  static const Regex kId(R"(\A[0-9a-f]{7}\z)");
  a.required("id", note.id);
  a.required("incident", note.kind);
  a.required("workloads", note.workloads);
  a("from", note.from);
  a("to", note.to);
  a("loss", note.loss);
  a.required("state", note.state);
  a.or_null("reason", note.reason);
  a.or_null("link", note.link);
  a.check(kId.found_in(note.id), "an id has seven hex digits");
}

void write_note(const IncidentNote& note, const fs::path& folder) {
  write_file(folder / "incidents" / (note.id + ".json"), document_json("incident", note));
}

bool is_note_file(const fs::path& path) {
  return path.extension() == ".json" && path.parent_path().filename() == "incidents";
}

IncidentNote read_note(const fs::path& path) {
  return StoredDocument(path).as<IncidentNote>("incident");
}

std::string note_text(const IncidentNote& note) {
  return std::string(trim(document_json("incident", note, JsonStyle::Stored)));
}

std::optional<IncidentNote> parse_note(const std::string& text) {
  try {
    return from_json<IncidentNote>(text);
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

HistoryRun read_record(const fs::path& path,
                       const std::function<HistoryRun(const Run&)>& to_history_run) {
  const StoredDocument document(path);
  const bool is_record = document.kind() == "record";
  HistoryRun run =
      is_record ? document.as<HistoryRun>("record") : to_history_run(document.as<Run>("run"));
  if (!is_record) run.key = document.fingerprint();
  if (!parse_iso_date(run.origin.date) || run.origin.target.empty())
    throw Error(
        "{}: a history needs the run's target, and its date in a form such as 2026-01-31T12:00:00Z",
        path.string());
  return run;
}

void write_record(const HistoryRun& run, const fs::path& folder) {
  const std::string day = format_day(parse_iso_date(run.origin.date).value_or(0));
  const fs::path name = fs::path(day.substr(0, day.rfind('-'))) /
                        safe_relative_path(fmt::format("{}_{}.json.gz", day, run.key)).filename();
  write_file(folder / name, gzip(document_json("record", run, JsonStyle::Stored)));
}

std::string record_key_in(const fs::path& path) {
  static const Regex kName(R"(\A[\d-]{10}_(\w{16})\.json\.gz\z)");
  return kName.last_capture(path.filename().string()).value_or("");
}

std::string pack_result(const HistoryResult& result) {
  return gzip(to_json(result, JsonStyle::Stored));
}

HistoryResult unpack_result(std::string_view bytes) {
  return from_json<HistoryResult>(gunzip(bytes));
}

}  // namespace kernelgate
