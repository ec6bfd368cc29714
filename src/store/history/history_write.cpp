#include <algorithm>
#include <unordered_map>

#include "store/history/history.h"
#include "store/history/records.h"
#include "store/json/serializer.h"
#include "util/parallel.h"
#include "util/parsing/dates.h"
#include "util/text.h"

namespace kernelgate {
namespace {

/// The tables with rows for a workload in a run. The first two hold the kernels.
constexpr std::array kWorkloadTables{"detail", "kernel_time", "reading", "result", "acceptance"};

/// Describes a run's machine as "GPU|ROCm|driver|runner". A part that is not known stays empty.
std::string environment_of(const HistoryRun& run) {
  if (!run.context.environment.empty()) return run.context.environment;
  const auto part = [](const char* label, const std::string& value) {
    return value.empty() ? value : label + replace_all(value, "|", "/");
  };
  const std::string parts =
      join({part("", run.origin.gpu.name), part("ROCm ", run.origin.rocm),
            part("driver ", run.context.driver), part("runner ", run.context.runner)},
           "|");
  return parts.substr(0, parts.find_last_not_of('|') + 1);
}

std::string definition_key(const HistoryResult& result) {
  std::vector<std::string> parts;
  for (const auto& [key, value] : result.definition) parts.insert(parts.end(), {key, value});
  return parts.empty() ? "" : fingerprint(shell_line(parts)).substr(0, 7);
}

class RunWriter {
 public:
  explicit RunWriter(Database& database) : database_(database) {}

  /// Returns whether the run is new to the history.
  bool add(const HistoryRun& run) {
    if (const auto known = single(find_run_.with(run.key))) {
      update_directions(run, *known);
      return false;
    }
    const Origin& origin = run.origin;
    const RunContext& context = run.context;
    const int64_t date = parse_iso_date(origin.date).value_or(0);
    add_run_
        .with(run.key, origin.target, origin.commit, context.subject, context.repository, date,
              parse_iso_date(context.commit_date).value_or(date), run.sequence,
              context.pull_request, origin.dirty, origin.gpu.arch, origin.gpu.name, origin.rocm,
              environment_of(run), run.repeat)
        .run();
    const int64_t run_row = database_.last_row_id();
    // A baseline holds only for the workload's definition, and imported results come without that.
    std::vector<std::optional<std::string>> packed(run.workloads.size());
    const auto is_imported = [](const HistoryResult& result) { return result.definition.empty(); };
    for_each_index(std::ranges::all_of(run.workloads, is_imported) ? 0 : packed.size(),
                   [&](size_t i) {
                     if (!is_imported(run.workloads[i])) packed[i] = pack_result(run.workloads[i]);
                   });
    std::vector<int64_t> twins;
    for (find_twins_.with(run_row); find_twins_.next();) twins.push_back(find_twins_.integer(0));
    for (size_t i = 0; i < run.workloads.size(); ++i) {
      const HistoryResult& result = run.workloads[i];
      const int64_t workload = row_of(find_workload_, add_workload_, run.origin.target, result.id);
      if (!twins.empty() && is_imported(result)) {
        add_unknown_values(result, workload, run_row, twins);
        continue;
      }
      if (!run.context.pull_request) take_over_earlier_ids(run, result, workload);
      add_workload_result(result, workload, run_row);
      for (const Acceptance& each : context.acceptances) {
        if (!context.pull_request && each.covers(result.id, result.name))
          add_acceptance_.with(workload, run_row, each.commit, each.most, each.reason).run();
      }
      if (const auto& bytes = packed[i]) add_detail_.with(workload, run_row, Blob{*bytes}).run();
    }
    return true;
  }

 private:
  /// An import can be repeated to correct which way is better.
  void update_directions(const HistoryRun& run, int64_t run_row) {
    for (const HistoryResult& result : run.workloads) {
      const auto workload = single(find_workload_.with(run.origin.target, result.id));
      for (const Reading& reading : result.readings)
        redirect_.with(name_of(reading.metric.better), workload, run_row, reading.metric.name)
            .run();
    }
  }

  /// `twins` are the same run, as earlier imports had it.
  void add_unknown_values(HistoryResult result, int64_t workload, int64_t run_row,
                          const std::vector<int64_t>& twins) {
    const bool has_failed = result.readings.empty();
    for (const int64_t twin : twins) {
      if (has_failed && single(find_result_.with(workload, twin))) return;
      std::erase_if(result.readings, [&](const Reading& reading) {
        redirect_.with(name_of(reading.metric.better), workload, twin, reading.metric.name).run();
        return single(find_reading_.with(workload, twin, reading.metric.name,
                                         as_stored(reading.value)))
            .has_value();
      });
    }
    if (has_failed || !result.readings.empty()) add_workload_result(result, workload, run_row);
  }

  static std::optional<int64_t> single(Query& query) {
    if (!query.next()) return std::nullopt;
    const int64_t value = query.integer(0);
    query.run();
    return value;
  }

  /// The row with this key, which is added if it is not found.
  int64_t row_of(Query& find, Query& insert, const auto&... key) {
    if (const auto row = single(find.with(key...))) return *row;
    insert.with(key...).run();
    return database_.last_row_id();
  }

  void take_over_earlier_ids(const HistoryRun& run, const HistoryResult& result, int64_t workload) {
    for (const auto& id : result.renamed_from) {
      const auto earlier = single(find_workload_.with(run.origin.target, id));
      if (!earlier || std::ranges::count(run.workloads, id, &HistoryResult::id) > 0) continue;
      for (const char* table : kWorkloadTables) {
        database_
            .query(fmt::format("UPDATE OR IGNORE {} SET workload = ? WHERE workload = ?", table))
            .with(workload, *earlier)
            .run();
      }
    }
  }

  void add_workload_result(const HistoryResult& result, int64_t workload, int64_t run_row) {
    add_result_
        .with(workload, run_row, name_of(result.typical.outcome),
              result.accuracy ? std::optional(name_of(*result.accuracy)) : std::nullopt,
              result.executions, result.disturbed, result.inconclusive, result.flaky,
              definition_key(result))
        .run();
    int place = 0;
    for (const auto& [metric, value, noise] : result.readings) {
      add_reading_
          .with(workload, run_row, place++, metric.name, metric.unit, name_of(metric.better),
                as_stored(value),
                result.executions > 1 ? std::optional(as_stored(noise)) : std::nullopt)
          .run();
    }
    if (const auto& profile = result.typical.measured()) {
      for (const auto& [name, kernel] : profile->kernels) {
        int64_t& row = kernel_rows_[name];
        if (row == 0) row = row_of(find_kernel_, add_kernel_, name);
        add_time_.with(workload, run_row, row, as_stored(kernel.calls), as_stored(kernel.ns)).run();
      }
    }
  }

  Database& database_;
  std::unordered_map<std::string, int64_t> kernel_rows_;
  Query find_run_ = database_.query("SELECT id FROM run WHERE key = ?");
  Query find_workload_ = database_.query("SELECT id FROM workload WHERE target = ? AND name = ?");
  Query find_kernel_ = database_.query("SELECT id FROM kernel WHERE name = ?");
  /// The first release did not number the repeats, so its runs may be twins of any.
  Query find_twins_ = database_.query(R"(
      SELECT other.id FROM run JOIN run AS other USING (date, target, sha, environment, pull_request)
      WHERE run.id = ? AND other.id != run.id
        AND (other.repeat = run.repeat OR (other.repeat IS NULL) != (run.repeat IS NULL)))");
  Query find_result_ = database_.query("SELECT 1 FROM result WHERE workload = ? AND run = ?");
  Query find_reading_ = database_.query(
      "SELECT 1 FROM reading WHERE workload = ? AND run = ? AND metric = ? AND value = ?");
  Query add_run_ = database_.query("INSERT INTO run VALUES (NULL,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)");
  Query add_workload_ = database_.query("INSERT INTO workload VALUES (NULL,?,?)");
  Query add_kernel_ = database_.query("INSERT INTO kernel VALUES (NULL,?)");
  Query add_result_ = database_.query("INSERT INTO result VALUES (?,?,?,?,?,?,?,?,?)");
  Query add_reading_ = database_.query("INSERT INTO reading VALUES (?,?,?,?,?,?,?,?)");
  Query add_time_ = database_.query("INSERT INTO kernel_time VALUES (?,?,?,?,?)");
  Query add_detail_ = database_.query("INSERT INTO detail VALUES (?,?,?)");
  /// Every later run knows of an acceptance too, and the earliest run is the one that it explains.
  Query add_acceptance_ = database_.query(R"(
      INSERT INTO acceptance VALUES (?,?,?,?,?) ON CONFLICT DO UPDATE SET run = excluded.run
      WHERE (SELECT position, date FROM run WHERE id = excluded.run)
          < (SELECT position, date FROM run WHERE id = acceptance.run))");
  Query redirect_ = database_.query(
      "UPDATE reading SET better = ?1 WHERE workload = ? AND run = ? AND metric = ? AND better != "
      "?1");
};

}  // namespace

size_t History::add(size_t count, const std::function<HistoryRun(size_t)>& run_at) {
  size_t added = 0;
  database_.in_transaction([&] {
    RunWriter writer(database_);
    for (size_t i = 0; i < count; ++i) added += writer.add(run_at(i)) ? 1 : 0;
  });
  return added;
}

void History::put(const IncidentNote& note) {
  database_.query("INSERT OR REPLACE INTO incident VALUES (?, ?)")
      .with(note.id, note_text(note))
      .run();
}

size_t History::prune(int64_t before, bool kernels_only) {
  const std::string old_runs = fmt::format("SELECT id FROM run WHERE date < {}", before);
  size_t runs = 0;
  database_.in_transaction([&] {
    for (Query query = database_.query(old_runs); query.next();) ++runs;
    for (const char* table :
         std::span(kWorkloadTables).first(kernels_only ? 2 : kWorkloadTables.size()))
      database_.execute(fmt::format("DELETE FROM {} WHERE run IN ({})", table, old_runs));
    if (!kernels_only) database_.execute(fmt::format("DELETE FROM run WHERE id IN ({})", old_runs));
    database_.execute(R"(DELETE FROM kernel WHERE id NOT IN (SELECT kernel FROM kernel_time);
                       DELETE FROM workload WHERE id NOT IN (SELECT workload FROM result))");
  });
  database_.execute("VACUUM");
  return runs;
}

}  // namespace kernelgate
