#include "store/history/records.h"

#include "store/json/sample_fields.h"
#include "store/json/versioned_file.h"
#include "util/io/gzip.h"
#include "util/parsing/dates.h"
#include "util/parsing/regex.h"

namespace kernelgate {

template <typename Archive>
void fields(Archive& a, Reading& reading) {
  fields(a, reading.metric);
  a.required("value", reading.value);
  a("noise", reading.noise);
}

template <typename Archive>
void fields(Archive& a, Entry& entry) {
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

template <typename Archive>
void fields(Archive& a, Record& record) {
  a.required("key", record.key);
  fields(a, record.origin);
  fields(a, record.context);
  a("sequence", record.sequence);
  a("workloads", record.workloads);
}

Record read_record(const fs::path& path, const std::function<Record(const Run&)>& condense) {
  const StoredDocument document(path);
  const bool condensed = document.kind() == "record";
  Record record = condensed ? document.as<Record>("record") : condense(document.as<Run>("run"));
  if (!condensed) record.key = document.fingerprint();
  if (!parse_date(record.origin.date) || record.origin.target.empty())
    throw Error("{}: a run needs its date and its target to go into a history", path.string());
  return record;
}

void write_record(const Record& record, const fs::path& folder) {
  const std::string day = format_day(parse_date(record.origin.date).value_or(0));
  const fs::path name =
      fs::path(day.substr(0, day.rfind('-'))) /
      safe_relative_path(fmt::format("{}_{}.json.gz", day, record.key)).filename();
  write_file(folder / name, gzip(document_json("record", record, JsonStyle::Stored)));
}

std::string record_key_in(const fs::path& path) {
  static const Regex kName(R"(\A[\d-]{10}_(\w{16})\.json\.gz\z)");
  return kName.last_capture(path.filename().string()).value_or("");
}

std::string pack_entry(const Entry& entry) {
  return gzip(to_json(entry, JsonStyle::Stored));
}

Entry unpack_entry(std::string_view bytes) {
  return from_json<Entry>(gunzip(bytes));
}

}  // namespace kernelgate
