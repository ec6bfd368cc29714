// rocmProfileData's SQLite files. Their tables are named like rocpd's, but laid out otherwise.

#include "capture/format.h"
#include "capture/parsing/foreign_database.h"
#include "util/text.h"

namespace kernelgate {
namespace {

void read_operations(const Database& database, TraceBuilder& builder) {
  Query row = database.query(fmt::format(R"(
      SELECT o.start, o."end", a.tid, a.id, a.pid, o.gpuId, t.string, d.string, n.string, k.gridX,
        k.gridY, k.gridZ, k.workgroupX, k.workgroupY, k.workgroupZ, k.groupSegmentSize,
        k.privateSegmentSize, {}
      FROM rocpd_op o LEFT JOIN rocpd_string t ON t.id = o.opType_id
        LEFT JOIN rocpd_string d ON d.id = o.description_id
        LEFT JOIN (SELECT op_id, min(api_id) AS api_id FROM rocpd_api_ops GROUP BY op_id) l ON l.op_id = o.id
        LEFT JOIN rocpd_api a ON a.id = l.api_id LEFT JOIN rocpd_string n ON n.id = a.apiName_id
        LEFT JOIN rocpd_kernelapi k ON k.api_ptr_id = a.id)",
                                         column_or(database, "rocpd_op", "queueId", "NULL")));
  const auto word = [&](int column) { return word_in(row, column); };
  while (row.next()) {
    const std::string_view type = row.text(6);
    ProcessTrace& process = builder.process(row.text(4));
    if (type.starts_with("Copy") || type.starts_with("Fill")) {
      process.copies.push_back(event_in(row));
    } else if (!row.text(7).empty()) {  // Barriers and markers have no description.
      Launch launch{
          {word(9), word(10), word(11)},
          {word(12), word(13), word(14)},
          {.lds_bytes = row.optional_integer(15), .scratch_bytes = row.optional_integer(16)}};
      if (!contains(row.text(8), "ExtModule"))
        launch.grid = work_items_of(launch.grid, launch.workgroup);
      process.dispatches.push_back(
          {event_in(row),
           builder.variant({builder.kernel_name(row.text(7)), builder.device(row.text(5)), launch,
                            stream_of("", row.text(17))})});
    }
  }
}

void read_host_calls(const Database& database, TraceBuilder& builder) {
  Query row = database.query(R"(
      SELECT a.start, a."end", a.tid, a.id, a.pid, n.string, m.string FROM rocpd_api a
        JOIN rocpd_string n ON n.id = a.apiName_id LEFT JOIN rocpd_string m ON m.id = a.args_id)");
  while (row.next()) {
    ProcessTrace& process = builder.process(row.text(4));
    const Event event = event_in(row);
    if (row.text(5) != "UserMarker") {
      process.api_calls.push_back({event, builder.name(row.text(5))});
    } else if (event.time.length() > 0) {
      process.ranges.push_back({{event.time, event.thread}, builder.name(row.text(6))});
    }
  }
}

void read_rpd(const fs::path& path, TraceBuilder& builder) {
  with_foreign_database(path, [&](const Database& database) {
    read_operations(database, builder);
    read_host_calls(database, builder);
  });
}

}  // namespace

std::vector<Format> rpd_formats() {
  return {
      {"an rpd database", Role::Database,
       [](const FileHead& head) { return has_table(head, "rocpd_api_ops"); }, read_rpd,
       Naming::ByStem},
      {"the legacy rocprof's database, which repeats its CSV file", Role::NoKernels,
       [](const FileHead& head) { return has_table(head, "KERN"); }, nullptr, Naming::ByStem},
  };
}

}  // namespace kernelgate
