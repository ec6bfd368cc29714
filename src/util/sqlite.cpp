#include "util/sqlite.h"

#include <sqlite3.h>

#include "util/error.h"
#include "util/text.h"

namespace kernelgate {

Query::Query(sqlite3_stmt* statement, std::string file)
    : statement_(statement, sqlite3_finalize), file_(std::move(file)) {}

bool Query::next() {
  const int code = sqlite3_step(statement_.get());
  if (code != SQLITE_ROW && code != SQLITE_DONE) {
    throw Error("{}: {}", file_, sqlite3_errmsg(sqlite3_db_handle(statement_.get())));
  }
  return code == SQLITE_ROW;
}

int64_t Query::integer(int column) const {
  return sqlite3_column_int64(statement_.get(), column);
}

std::optional<int64_t> Query::optional_integer(int column) const {
  if (sqlite3_column_type(statement_.get(), column) == SQLITE_NULL) return std::nullopt;
  return integer(column);
}

double Query::number(int column) const {
  return sqlite3_column_double(statement_.get(), column);
}

std::string_view Query::text(int column) const {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
  return {bytes, static_cast<size_t>(sqlite3_column_bytes(statement_.get(), column))};
}

Database::Database(const fs::path& path) : handle_(nullptr, sqlite3_close), file_(path) {
  sqlite3* handle = nullptr;
  const int code = sqlite3_open_v2(fs::absolute(path).c_str(), &handle,
                                   SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, nullptr);
  handle_.reset(handle);
  if (code != SQLITE_OK) throw Error("{}: {}", file_, sqlite3_errstr(code));
  sqlite3_db_config(handle, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
  sqlite3_db_config(handle, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
  sqlite3_db_config(handle, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
  // Otherwise a quoted name that matches no column would be read as a string.
  sqlite3_db_config(handle, SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
}

Query Database::query(const std::string& sql) const {
  sqlite3_stmt* statement = nullptr;
  if (sqlite3_prepare_v2(handle_.get(), sql.c_str(), -1, &statement, nullptr) != SQLITE_OK) {
    throw Error("{}: the database is damaged or has an unknown schema: {}", file_,
                sqlite3_errmsg(handle_.get()));
  }
  return {statement, file_};
}

std::string sql_identifier(std::string_view name) {
  return fmt::format("\"{}\"", replace_all(std::string(name), "\"", "\"\""));
}

}  // namespace kernelgate
