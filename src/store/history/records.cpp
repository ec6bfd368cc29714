#include "store/history/records.h"

#include "store/json/sample_fields.h"
#include "store/json/versioned_file.h"
#include "util/io/gzip.h"
#include "util/parsing/dates.h"
#include "util/parsing/regex.h"

namespace kernelgate {

template <typename Serializer>
void fields(Serializer& a, Reading& reading) {
  fields(a, reading.metric);
  a.required("value", reading.value);
  a("noise", reading.noise);
}

template <typename Serializer>
void fields(Serializer& a, HistoryResult& entry) {
  identity_fields(a, entry);
  a("renamed_from", entry.renamed_from);
  a("metrics", entry.readings);
  a("executions", entry.executions);
  a("accuracy", entry.accuracy);
  a("disturbed", entry.disturbed);
  a("inconclusive", entry.inconclusive);
  a("flaky", entry.flaky);
  a("typical", entry.typical);
}

template <typename Serializer>
void fields(Serializer& a, HistoryRun& record) {
  a.required("key", record.key);
  fields(a, record.origin);
  fields(a, record.context);
  a("sequence", record.sequence);
  a("workloads", record.workloads);
}

HistoryRun read_record(const fs::path& path,
                       const std::function<HistoryRun(const Run&)>& to_history_run) {
  const StoredDocument document(path);
  const bool condensed = document.kind() == "record";
  HistoryRun record =
      condensed ? document.as<HistoryRun>("record") : to_history_run(document.as<Run>("run"));
  if (!condensed) record.key = document.fingerprint();
  if (!parse_iso_date(record.origin.date) || record.origin.target.empty())
    throw Error(
        "{}: a history needs the run's target, and its date in a form such as 2026-01-31T12:00:00Z",
        path.string());
  return record;
}

void write_record(const HistoryRun& record, const fs::path& folder) {
  const std::string day = format_day(parse_iso_date(record.origin.date).value_or(0));
  const fs::path name =
      fs::path(day.substr(0, day.rfind('-'))) /
      safe_relative_path(fmt::format("{}_{}.json.gz", day, record.key)).filename();
  write_file(folder / name, gzip(document_json("record", record, JsonStyle::Stored)));
}

std::string record_key_in(const fs::path& path) {
  static const Regex kName(R"(\A[\d-]{10}_(\w{16})\.json\.gz\z)");
  return kName.last_capture(path.filename().string()).value_or("");
}

std::string pack_result(const HistoryResult& entry) {
  return gzip(to_json(entry, JsonStyle::Stored));
}

HistoryResult unpack_result(std::string_view bytes) {
  return from_json<HistoryResult>(gunzip(bytes));
}

}  // namespace kernelgate
