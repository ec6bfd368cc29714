#include <list>

#include "cli/commands/triage.h"
#include "cli/flags.h"
#include "cli/output.h"
#include "cli/program.h"
#include "history/history_run.h"
#include "history/incidents.h"
#include "jobs/change_finder.h"
#include "report/views/views.h"
#include "stats/steps.h"
#include "store/history/records.h"
#include "store/import/import.h"
#include "store/json/history_json.h"
#include "util/text.h"

namespace kernelgate {
namespace {

struct StoreOptions {
  std::string database = kUsualDatabase;
  std::vector<std::string> files;
  std::optional<std::string> runs;
  SuiteOptions suite;

  void declare(Options& options, const std::string& what) {
    options.option("FILE", files, what);
    declare_database(options, database);
    options.option("--runs DIR", runs,
                   "Also write a small file for each run to this folder, to keep in git");
  }

  /// Writes the files first, since the database can be rebuilt from the files.
  size_t store(std::span<const HistoryRun> records, History& history) const {
    for (const HistoryRun& record : runs ? records : records.first(0)) write_record(record, *runs);
    return history.add(records);
  }

  void tell_added(size_t added, size_t all) const {
    print(fmt::format(
        "added {} to {}{}\n", count_of(added, "run"), database,
        added == all ? "" : fmt::format(", which already had the other {}", all - added)));
  }
};

int add_runs(const StoreOptions& options) {
  constexpr size_t kRunsAtOnce = 16;
  const Policy policy = options.suite.policy();
  std::vector<fs::path> files;
  std::vector<IncidentNote> notes;
  for (const fs::path path : options.files) {
    const size_t before = files.size() + notes.size();
    for (const fs::path& file : files_under(path)) {
      if (is_note_file(file))
        notes.push_back(read_note(file));
      else if (file == path || file.filename() == "run.json" || !record_key_in(file).empty())
        files.push_back(file);
    }
    if (files.size() + notes.size() == before)
      throw Error("{}: no run.json or stored run in this folder", path.string());
  }
  History history(options.database, History::IfAbsent::Create);
  for (const IncidentNote& note : notes) history.put(note);
  std::vector<HistoryRun> records;
  size_t added = 0;
  for (const fs::path& file : files) {
    if (!options.runs && history.has(record_key_in(file))) continue;
    records.push_back(
        read_record(file, [&](const Run& run) { return to_history_run(run, policy); }));
    if (records.size() == kRunsAtOnce) added += options.store(std::exchange(records, {}), history);
  }
  options.tell_added(added + options.store(records, history), files.size());
  return kPassed;
}

struct ImportOptions : StoreOptions {
  ImportSettings settings;
  std::vector<std::string> directions;
};

int import_files(ImportOptions& options) {
  ImportSettings& settings = options.settings;
  for (const auto& text : options.directions) {
    const size_t equals = text.rfind('=');
    const auto better = enum_named<Better>(text.substr(equals + 1));
    if (!better)
      throw Error("--better {}: expected higher, lower, GLOB=higher or GLOB=lower", text);
    settings.directions.emplace_back(equals == std::string::npos ? "*" : text.substr(0, equals),
                                     *better);
  }
  std::list<ImportedHistory> histories;
  std::vector<std::pair<const ImportedHistory*, size_t>> runs;
  for (const auto& file : options.files) {
    const ImportedHistory& imported = histories.emplace_back(file, settings);
    tell(fmt::format("{}: {}", file, count_of(imported.points(), "value")));
    for (const auto& note : imported.notes()) tell(note);
    for (size_t i = 0; i < imported.runs(); ++i) runs.emplace_back(&imported, i);
  }
  History history(options.database, History::IfAbsent::Create);
  const auto stored_run = [&](size_t i) {
    HistoryRun run = runs[i].first->run(runs[i].second);
    if (options.runs) write_record(run, *options.runs);
    return run;
  };
  options.tell_added(history.add(runs.size(), stored_run), runs.size());
  return kPassed;
}

struct ChangesOptions {
  ChangeFinderOptions finder;
  bool fail_on_new = false;
  Top top;
  OutputFormat format = OutputFormat::Text;
};

int show_changes(const ChangesOptions& options) {
  ChangeFinder finder(options.finder);
  std::vector<Change> changes;
  std::vector<WorkloadKey> failing;
  std::vector<Change> setbacks;
  size_t longest = 0;
  for (const WorkloadKey& workload : finder.workloads()) {
    WorkloadPage page = finder.study(workload);
    for (Trend& trend : page.trends) std::ranges::move(trend.changes, std::back_inserter(changes));
    std::ranges::move(page.setbacks, std::back_inserter(setbacks));
    longest = std::max(longest, page.timeline.points.size());
    if (page.newly_fails) failing.push_back(workload);
  }
  sort_changes(changes);
  std::ranges::stable_partition(
      changes, [](const Change& change) { return change.is_new && change.matters; });
  auto incidents = incidents_of(std::move(setbacks), finder.history().notes());
  add_commits(incidents);
  const bool has_news = std::ranges::any_of(incidents, [](const Incident& incident) {
    return incident.state == IncidentState::Open &&
           std::ranges::any_of(incident.members, &Change::is_first_seen);
  });
  if (longest < kFewestForSteps)
    tell(fmt::format(
        "a series needs {} runs before a step in it is confirmed, and none has that many yet",
        kFewestForSteps));
  else if (changes.empty() && !options.finder.pin)
    tell("slow drift shows only against a release; give --pin");
  print(options.format == OutputFormat::Json
            ? changes_json(changes, failing, incidents)
            : render(changes_document(changes, incidents, options.top.of(options.format)),
                     options.format));
  return options.fail_on_new && (has_news || !failing.empty()) ? kFailed : kPassed;
}

struct ExportOptions {
  std::string database = kUsualDatabase;
  HistoryView view = HistoryView::Measurements;
  OutputFormat format = OutputFormat::Csv;
};

int export_view(const ExportOptions& options) {
  History(options.database).export_view(options.view, options.format == OutputFormat::Json, print);
  return kPassed;
}

struct PruneOptions {
  std::string database = kUsualDatabase;
  std::optional<int64_t> before;
  bool kernels_only = false;
};

int prune_runs(const PruneOptions& options) {
  const size_t runs = History(options.database).prune(*options.before, options.kernels_only);
  print(fmt::format("removed {}{}\n", options.kernels_only ? "the kernels of " : "",
                    count_of(runs, "run")));
  return kPassed;
}

}  // namespace

void add_history_command(Options& program) {
  Options history =
      program.command("history", "Keep runs in SQLite, and find what changed over time",
                      "kernelgate history add kernelgate-out/run.json");

  auto [add, adding] =
      history.command("add", "Store runs, or rebuild the history from a folder of them",
                      "kernelgate history add kernelgate-out/run.json --runs data/runs\nkernelgate "
                      "history add data/runs",
                      add_runs);
  adding.declare(add, "A run.json, or a folder to search for runs");
  add.option("--config FILE", adding.suite.config,
             "The suite, whose tolerances tell which executions were disturbed");

  auto [imports, importing] =
      history.command("import", "Store another tool's history",
                      "kernelgate history import data.js\nkernelgate history import "
                      "old.csv --target mi300x --better '*latency*=lower'",
                      import_files);
  importing.declare(imports,
                    "github-action-benchmark's data.js, or CSV with date,commit,workload,value");
  imports.option("--target NAME", importing.settings.target,
                 "The target that the results were measured on");
  imports.option("--repo-url URL", importing.settings.repository,
                 "The repository's address, for links to commits");
  imports.option("--better [GLOB=]WAY", importing.directions,
                 "higher or lower, in place of what the unit says; can be repeated");
  imports.choice("--date-order ORDER", importing.settings.date_order, "How to read 01/02/2026");
  imports.choice("--decimal MARK", importing.settings.decimal_mark, "How to read 1,234");

  auto [changes, finding] =
      history.command("changes", "List the incidents, and the steps in every series",
                      "kernelgate history changes --pin v2.0 --fail-on-new", show_changes);
  declare(changes, finding.finder);
  changes.flag("--fail-on-new", finding.fail_on_new,
               "Exit with 1 if a slowdown or a failure is new");
  changes.date("--new-since DATE", finding.finder.new_since,
               "A change is new if the runs before this date do not show it (default: the date of "
               "the latest run)");
  declare(changes, finding.top);
  declare_format(changes, finding.format);

  add_triage_commands(history);

  auto [exports, exporting] =
      history.command("export", "Print one of the history's views",
                      "kernelgate history export --view kernels > kernels.csv", export_view);
  declare_database(exports, exporting.database);
  exports.choice("--view NAME", exporting.view,
                 {HistoryView::Measurements, HistoryView::Results, HistoryView::Kernels},
                 "The view to print");
  exports.choice("--format NAME", exporting.format, {OutputFormat::Csv, OutputFormat::Json},
                 "What to print");

  auto [prune, pruning] =
      history.command("prune", "Remove old runs from the database; their files stay",
                      "kernelgate history prune 2025-01-01 --kernels-only", prune_runs);
  prune.date("DATE", pruning.before, "Runs that were measured before this date are removed");
  declare_database(prune, pruning.database);
  prune.flag("--kernels-only", pruning.kernels_only,
             "Remove only the kernels of those runs, and keep their metrics");
}

}  // namespace kernelgate
