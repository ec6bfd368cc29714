#include "util/io/sqlite.h"

#include <sqlite3.h>

#include <fstream>

#include "util/text.h"

namespace kernelgate {

namespace {

[[noreturn]] void fail_in(sqlite3* handle, const std::string& file) {
  const int code = sqlite3_errcode(handle);
  if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB)
    throw DamagedDatabase(file, sqlite3_errmsg(handle));
  throw Error("{}: {}{}", file, code == SQLITE_ERROR ? "the database has an unknown schema: " : "",
              sqlite3_errmsg(handle));
}

}  // namespace

Query::Query(sqlite3_stmt* statement, std::string file)
    : statement_(statement, sqlite3_finalize), file_(std::move(file)) {}

void Query::reset() {
  sqlite3_reset(statement_.get());
  sqlite3_clear_bindings(statement_.get());
}

void Query::bind(int index, std::string_view text) {
  sqlite3_bind_text64(statement_.get(), index, text.empty() ? "" : text.data(), text.size(),
                      SQLITE_TRANSIENT, SQLITE_UTF8);  // NOLINT(*-int-to-ptr): SQLite's constant.
}

void Query::bind(int index, Blob blob) {
  sqlite3_bind_blob64(statement_.get(), index, blob.bytes.data(), blob.bytes.size(),
                      SQLITE_TRANSIENT);  // NOLINT(*-int-to-ptr)
}

void Query::bind(int index, double number) {
  sqlite3_bind_double(statement_.get(), index, number);
}

void Query::bind_integer(int index, int64_t integer) {
  sqlite3_bind_int64(statement_.get(), index, integer);
}

bool Query::next() {
  const int code = sqlite3_step(statement_.get());
  if (code != SQLITE_ROW && code != SQLITE_DONE)
    fail_in(sqlite3_db_handle(statement_.get()), file_);
  return code == SQLITE_ROW;
}

void Query::run() {
  while (next()) {
  }
}

std::vector<std::string> Query::columns() const {
  std::vector<std::string> names;
  for (int i = 0; i < sqlite3_column_count(statement_.get()); ++i)
    names.emplace_back(sqlite3_column_name(statement_.get(), i));
  return names;
}

bool Query::is_null(int column) const {
  return sqlite3_column_type(statement_.get(), column) == SQLITE_NULL;
}

bool Query::is_integer(int column) const {
  return sqlite3_column_type(statement_.get(), column) == SQLITE_INTEGER;
}

bool Query::is_text(int column) const {
  return sqlite3_column_type(statement_.get(), column) == SQLITE_TEXT;
}

int64_t Query::integer(int column) const {
  return sqlite3_column_int64(statement_.get(), column);
}

std::optional<int64_t> Query::optional_integer(int column) const {
  return is_null(column) ? std::nullopt : std::optional(integer(column));
}

double Query::number(int column) const {
  return sqlite3_column_double(statement_.get(), column);
}

std::optional<double> Query::optional_number(int column) const {
  return is_null(column) ? std::nullopt : std::optional(number(column));
}

std::string_view Query::text(int column) const {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
  return {bytes, static_cast<size_t>(sqlite3_column_bytes(statement_.get(), column))};
}

Database::Database(const fs::path& path, Access access)
    : handle_(nullptr, sqlite3_close), file_(path) {
  constexpr int kLongestWaitMs = 10 * 60 * 1000;
  constexpr int kLongestValue = 16 << 20;
  const bool foreign = access == Access::Foreign;
  const int mode = foreign ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;
  sqlite3* handle = nullptr;
  const int code =
      sqlite3_open_v2(fs::absolute(path).c_str(), &handle, mode | SQLITE_OPEN_NOMUTEX, nullptr);
  handle_.reset(handle);
  if (code != SQLITE_OK) throw Error("{}: {}", file_, sqlite3_errstr(code));
  sqlite3_db_config(handle, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
  sqlite3_db_config(handle, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
  sqlite3_db_config(handle, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, nullptr);
  sqlite3_db_config(handle, SQLITE_DBCONFIG_ENABLE_VIEW, foreign ? 0 : 1, nullptr);
  // Otherwise a quoted name that matches no column would be read as a string.
  sqlite3_db_config(handle, SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
  if (foreign) sqlite3_limit(handle, SQLITE_LIMIT_LENGTH, kLongestValue);
  if (!foreign) sqlite3_busy_timeout(handle, kLongestWaitMs);
}

Query Database::query(const std::string& sql) const {
  sqlite3_stmt* statement = nullptr;
  if (sqlite3_prepare_v2(handle_.get(), sql.c_str(), -1, &statement, nullptr) != SQLITE_OK)
    fail_in(handle_.get(), file_);
  return {statement, file_};
}

void Database::execute(const std::string& sql) {
  if (sqlite3_exec(handle_.get(), sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK)
    fail_in(handle_.get(), file_);
}

int64_t Database::last_row_id() const {
  return sqlite3_last_insert_rowid(handle_.get());
}

void Database::in_transaction(const std::function<void()>& work) {
  execute("BEGIN IMMEDIATE");
  try {
    work();
    execute("COMMIT");
  } catch (...) {
    sqlite3_exec(handle_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

std::vector<std::string> table_suffixes(const Database& database, std::string_view prefix) {
  std::vector<std::string> suffixes;
  Query names = database.query("SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY name");
  while (names.next()) {
    if (names.text(0).starts_with(prefix))
      suffixes.emplace_back(names.text(0).substr(prefix.size()));
  }
  return suffixes;
}

std::string sql_identifier(std::string_view name) {
  return fmt::format("\"{}\"", replace_all(std::string(name), "\"", "\"\""));
}

bool is_database(const fs::path& path) {
  constexpr std::string_view kMagic = "SQLite format 3";
  std::string start(kMagic.size(), '\0');
  std::ifstream(path).read(start.data(), std::ssize(start));
  return start == kMagic;
}

}  // namespace kernelgate
