#include <algorithm>
#include <unordered_map>

#include "store/history/history.h"
#include "store/history/records.h"
#include "store/json/serializer.h"
#include "util/error.h"
#include "util/parallel.h"
#include "util/parsing/dates.h"
#include "util/text.h"

namespace kernelgate {
namespace {

constexpr std::array kWorkloadTables{"detail", "kernel_time", "reading", "result"};

/// Parts separated by `|`, each always in its own place.
std::string environment_of(const HistoryRun& record) {
  if (!record.context.environment.empty()) return record.context.environment;
  const auto part = [](const char* label, const std::string& value) {
    return value.empty() ? value : label + replace_all(value, "|", "/");
  };
  const std::string parts =
      join({part("", record.origin.gpu.name), part("ROCm ", record.origin.rocm),
            part("driver ", record.context.driver), part("runner ", record.context.runner)},
           "|");
  return parts.substr(0, parts.find_last_not_of('|') + 1);
}

std::string definition_key(const HistoryResult& entry) {
  std::vector<std::string> parts;
  for (const auto& [key, value] : entry.definition) parts.insert(parts.end(), {key, value});
  return parts.empty() ? "" : fingerprint(shell_line(parts)).substr(0, 7);
}

/// What a baseline is made from. Empty for an imported entry.
std::vector<std::string> packed_details(const HistoryRun& record) {
  std::vector<std::string> details(record.workloads.size());
  if (std::ranges::all_of(record.workloads,
                          [](const HistoryResult& entry) { return entry.definition.empty(); }))
    return details;
  for_each_index(details.size(), [&](size_t i) {
    if (!record.workloads[i].definition.empty()) details[i] = pack_result(record.workloads[i]);
  });
  return details;
}

class RecordWriter {
 public:
  explicit RecordWriter(Database& database) : database_(database) {}

  bool add(const HistoryRun& record) {
    const auto known = single(find_run_.with(record.key));
    const int64_t run = known ? *known : add_run(record);
    const auto details = known ? std::vector<std::string>{} : packed_details(record);
    for (size_t i = 0; i < record.workloads.size(); ++i) {
      const HistoryResult& entry = record.workloads[i];
      const auto existing = single(find_workload_.with(record.origin.target, entry.id));
      if (known) {
        // An import can be repeated to correct a direction.
        for (const Reading& reading : entry.readings) {
          redirect_.with(name_of(reading.metric.better), existing, run, reading.metric.name).run();
        }
        continue;
      }
      if (!existing) add_workload_.with(record.origin.target, entry.id).run();
      const int64_t workload = existing.value_or(database_.last_row_id());
      if (!record.context.pull_request) take_over_earlier_ids(record, entry, workload);
      add_entry(entry, workload, run);
      if (!details[i].empty()) add_detail_.with(workload, run, Blob{details[i]}).run();
    }
    return !known;
  }

 private:
  static std::optional<int64_t> single(Query& query) {
    if (!query.next()) return std::nullopt;
    const int64_t value = query.integer(0);
    query.run();
    return value;
  }

  int64_t add_run(const HistoryRun& record) {
    const Origin& origin = record.origin;
    const RunContext& context = record.context;
    const int64_t date = parse_iso_date(origin.date).value_or(0);
    add_run_
        .with(record.key, origin.target, origin.commit, context.subject, context.repository, date,
              parse_iso_date(context.commit_date).value_or(date), record.sequence,
              context.pull_request, origin.dirty, origin.gpu.arch, origin.gpu.name, origin.rocm,
              environment_of(record))
        .run();
    return database_.last_row_id();
  }

  void take_over_earlier_ids(const HistoryRun& record, const HistoryResult& entry,
                             int64_t workload) {
    for (const auto& id : entry.renamed_from) {
      const auto earlier = single(find_workload_.with(record.origin.target, id));
      if (!earlier || std::ranges::count(record.workloads, id, &HistoryResult::id) > 0) continue;
      for (const char* table : kWorkloadTables) {
        database_
            .query(fmt::format("UPDATE OR IGNORE {} SET workload = ? WHERE workload = ?", table))
            .with(workload, *earlier)
            .run();
      }
    }
  }

  void add_entry(const HistoryResult& entry, int64_t workload, int64_t run) {
    add_result_
        .with(workload, run, name_of(entry.typical.outcome),
              entry.accuracy ? std::optional(name_of(*entry.accuracy)) : std::nullopt,
              entry.executions, entry.disturbed, entry.inconclusive, entry.flaky,
              definition_key(entry))
        .run();
    int place = 0;
    for (const auto& [metric, value, noise] : entry.readings) {
      add_reading_
          .with(workload, run, place++, metric.name, metric.unit, name_of(metric.better),
                as_stored(value),
                entry.executions > 1 ? std::optional(as_stored(noise)) : std::nullopt)
          .run();
    }
    if (const auto& profile = entry.typical.measured()) {
      for (const auto& [name, kernel] : profile->kernels)
        add_time_
            .with(workload, run, kernel_row(name), as_stored(kernel.calls), as_stored(kernel.ns))
            .run();
    }
  }

  int64_t kernel_row(const std::string& name) {
    int64_t& row = kernel_rows_[name];
    if (row == 0) row = single(find_kernel_.with(name)).value_or(0);
    if (row != 0) return row;
    add_kernel_.with(name).run();
    return row = database_.last_row_id();
  }

  Database& database_;
  std::unordered_map<std::string, int64_t> kernel_rows_;
  Query find_run_ = database_.query("SELECT id FROM run WHERE key = ?");
  Query find_workload_ = database_.query("SELECT id FROM workload WHERE target = ? AND name = ?");
  Query find_kernel_ = database_.query("SELECT id FROM kernel WHERE name = ?");
  Query add_run_ = database_.query("INSERT INTO run VALUES (NULL,?,?,?,?,?,?,?,?,?,?,?,?,?,?)");
  Query add_workload_ = database_.query("INSERT INTO workload VALUES (NULL,?,?)");
  Query add_kernel_ = database_.query("INSERT INTO kernel VALUES (NULL,?)");
  Query add_result_ = database_.query("INSERT INTO result VALUES (?,?,?,?,?,?,?,?,?)");
  Query add_reading_ = database_.query("INSERT INTO reading VALUES (?,?,?,?,?,?,?,?)");
  Query add_time_ = database_.query("INSERT INTO kernel_time VALUES (?,?,?,?,?)");
  Query add_detail_ = database_.query("INSERT INTO detail VALUES (?,?,?)");
  Query redirect_ = database_.query(
      "UPDATE reading SET better = ?1 WHERE workload = ? AND run = ? AND metric = ? AND better != "
      "?1");
};

}  // namespace

size_t History::add(std::span<const HistoryRun> records) {
  Transaction transaction(database_);
  size_t added = 0;
  {
    RecordWriter writer(database_);
    for (const HistoryRun& record : records) added += writer.add(record) ? 1 : 0;
  }
  transaction.commit();
  return added;
}

size_t History::prune(int64_t before, bool kernels_only) {
  const std::string old_runs = fmt::format("SELECT id FROM run WHERE date < {}", before);
  Transaction transaction(database_);
  size_t runs = 0;
  for (Query query = database_.query(old_runs); query.next();) ++runs;
  for (const char* table : std::span(kWorkloadTables).first(kernels_only ? 2 : 4))
    database_.execute(fmt::format("DELETE FROM {} WHERE run IN ({})", table, old_runs));
  if (!kernels_only) database_.execute(fmt::format("DELETE FROM run WHERE id IN ({})", old_runs));
  database_.execute(R"(DELETE FROM kernel WHERE id NOT IN (SELECT kernel FROM kernel_time);
                       DELETE FROM workload WHERE id NOT IN (SELECT workload FROM result))");
  transaction.commit();
  database_.execute("VACUUM");
  return runs;
}

}  // namespace kernelgate
