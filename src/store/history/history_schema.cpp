#include <array>
#include <fstream>

#include "store/history/history.h"
#include "util/error.h"
#include "util/io/leftovers.h"

namespace kernelgate {
namespace {

constexpr std::string_view kApplicationId = "KGAT";

/// Migration n takes a history from version n to n + 1. A released migration is never edited.
constexpr std::array kMigrations{R"(
PRAGMA application_id = 0x4B474154;
CREATE TABLE run (
  id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, target TEXT NOT NULL, sha TEXT NOT NULL,
  subject TEXT NOT NULL, repository TEXT NOT NULL, date INTEGER NOT NULL,
  position INTEGER NOT NULL, sequence INTEGER NOT NULL, pull_request INTEGER NOT NULL,
  dirty INTEGER NOT NULL, gpu_arch TEXT NOT NULL, gpu_name TEXT NOT NULL, rocm TEXT NOT NULL,
  environment TEXT NOT NULL);
CREATE TABLE workload (
  id INTEGER PRIMARY KEY, target TEXT NOT NULL, name TEXT NOT NULL, UNIQUE (target, name));
CREATE TABLE result (
  workload INTEGER NOT NULL, run INTEGER NOT NULL, outcome TEXT NOT NULL, accuracy TEXT,
  executions INTEGER NOT NULL, disturbed INTEGER NOT NULL, inconclusive INTEGER NOT NULL,
  flaky INTEGER NOT NULL, definition TEXT NOT NULL, PRIMARY KEY (workload, run)) WITHOUT ROWID;
CREATE TABLE reading (
  workload INTEGER NOT NULL, run INTEGER NOT NULL, place INTEGER NOT NULL, metric TEXT NOT NULL,
  unit TEXT NOT NULL, better TEXT NOT NULL, value REAL NOT NULL, noise REAL,
  PRIMARY KEY (workload, run, place)) WITHOUT ROWID;
CREATE TABLE kernel (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
CREATE TABLE kernel_time (
  workload INTEGER NOT NULL, run INTEGER NOT NULL, kernel INTEGER NOT NULL, calls REAL NOT NULL,
  ns REAL NOT NULL, PRIMARY KEY (workload, run, kernel)) WITHOUT ROWID;
CREATE TABLE detail (
  workload INTEGER NOT NULL, run INTEGER NOT NULL, entry BLOB NOT NULL, UNIQUE (workload, run));

CREATE VIEW results AS
  SELECT run.key AS run, strftime('%Y-%m-%dT%H:%M:%SZ', date, 'unixepoch') AS date, sha,
    workload.target, name AS workload, outcome, accuracy, executions, disturbed, inconclusive,
    flaky, pull_request, environment
  FROM result JOIN run ON run.id = result.run JOIN workload ON workload.id = result.workload;
CREATE VIEW measurements AS
  SELECT run.key AS run, strftime('%Y-%m-%dT%H:%M:%SZ', date, 'unixepoch') AS date, sha,
    workload.target, name AS workload, metric, value, unit, better, noise, disturbed, pull_request,
    environment
  FROM reading JOIN result USING (workload, run)
    JOIN run ON run.id = reading.run JOIN workload ON workload.id = reading.workload;
CREATE VIEW kernels AS
  SELECT run.key AS run, strftime('%Y-%m-%dT%H:%M:%SZ', date, 'unixepoch') AS date, sha,
    workload.target, workload.name AS workload, kernel.name AS kernel, calls, ns, pull_request
  FROM kernel_time JOIN kernel ON kernel.id = kernel_time.kernel
    JOIN run ON run.id = kernel_time.run JOIN workload ON workload.id = kernel_time.workload;
)",
                                 R"(
CREATE TABLE acceptance (
  workload INTEGER NOT NULL, run INTEGER NOT NULL, sha TEXT NOT NULL, most REAL NOT NULL,
  reason TEXT NOT NULL, PRIMARY KEY (workload, sha)) WITHOUT ROWID;
CREATE TABLE incident (id TEXT PRIMARY KEY, note TEXT NOT NULL) WITHOUT ROWID;
ALTER TABLE run ADD COLUMN repeat INTEGER;
CREATE INDEX run_by_date ON run (date);
)"};

/// Refuses another program's file by its header, since SQLite may write to a file that it opens.
void refuse_foreign(const fs::path& path) {
  constexpr size_t kIdOffset = 68;
  if (!fs::exists(path) || fs::is_empty(path)) return;
  std::string header(kIdOffset + kApplicationId.size(), '\0');
  std::ifstream(path).read(header.data(), std::ssize(header));
  refuse_git_leftovers(path, header);
  if (!is_database(path) || !header.ends_with(kApplicationId))
    throw Error("{}: not a kernelgate history; name another file with --db", path.string());
}

size_t version_of(const Database& database) {
  Query query = database.query("PRAGMA user_version");
  query.next();
  const auto version = static_cast<size_t>(query.integer(0));
  if (version > kMigrations.size()) {
    throw Error("{}: version {} is from a later kernelgate; upgrade kernelgate", database.file(),
                version);
  }
  return version;
}

Database open_file(const fs::path& path, History::IfAbsent if_absent) {
  if (if_absent == History::IfAbsent::Refuse && !fs::exists(path)) {
    throw Error(
        "{}: no such history; start a history with `kernelgate history add`, or name the file with "
        "--db",
        path.string());
  }
  refuse_foreign(path);
  if (path.has_parent_path()) fs::create_directories(path.parent_path());
  return Database(path, Database::Access::Write);
}

}  // namespace

History::History(const fs::path& path, IfAbsent if_absent) : database_(open_file(path, if_absent)) {
  const size_t found = version_of(database_);
  // In a large file, damage is found when a command comes across it.
  constexpr uintmax_t kLargestChecked = uintmax_t{16} << 20U;
  if (fs::file_size(path) <= kLargestChecked) {
    Query check = database_.query("PRAGMA quick_check(1)");
    if (!check.next() || check.text(0) != "ok") throw DamagedDatabase(path, check.text(0));
  }
  // The journal's deletion is what commits, so the folder has to reach the disk too.
  database_.execute("PRAGMA synchronous = EXTRA");
  // Room for all that a run changes, so that its pages are written and synced once.
  database_.execute("PRAGMA cache_size = -8192");
  if (found == kMigrations.size()) return;
  database_.in_transaction([&] {
    for (size_t version = version_of(database_); version < kMigrations.size(); ++version) {
      database_.execute(kMigrations.at(version));
      database_.execute(fmt::format("PRAGMA user_version = {}", version + 1));
    }
  });
}

}  // namespace kernelgate
