#include "store/history/records.h"

#include "store/json/sample_fields.h"
#include "store/json/versioned_file.h"
#include "util/io/gzip.h"
#include "util/parsing/dates.h"
#include "util/parsing/regex.h"

namespace kernelgate {

void fields(auto& a, Reading& reading) {
  fields(a, reading.metric);
  a.required("value", reading.value);
  a("noise", reading.noise);
}

void fields(auto& a, HistoryResult& result) {
  identity_fields(a, result);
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
  a("workloads", run.workloads);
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
