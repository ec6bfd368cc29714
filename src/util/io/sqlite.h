#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "util/error.h"
#include "util/io/files.h"

struct sqlite3;
struct sqlite3_stmt;

namespace kernelgate {

class DamagedDatabase : public Error {
 public:
  DamagedDatabase(const std::string& file, std::string_view cause)
      : Error("{}: the database is damaged: {}", file, cause) {}
};

struct Blob {
  std::string_view bytes;
};

/// One statement and its rows. Must not outlive its Database.
class Query {
 public:
  /// Restarts the statement with these values for its parameters.
  template <typename... Values>
  Query& with(const Values&... values) {
    reset();
    [[maybe_unused]] int index = 0;
    (bind(++index, values), ...);
    return *this;
  }

  bool next();
  /// Runs the statement to its end, and discards any rows.
  void run();

  [[nodiscard]] std::vector<std::string> columns() const;
  [[nodiscard]] bool is_null(int column) const;
  [[nodiscard]] bool is_integer(int column) const;
  [[nodiscard]] bool is_text(int column) const;
  [[nodiscard]] int64_t integer(int column) const;
  [[nodiscard]] std::optional<int64_t> optional_integer(int column) const;
  [[nodiscard]] double number(int column) const;
  [[nodiscard]] std::optional<double> optional_number(int column) const;
  /// A cell's text, which is valid until `next`. NULL gives an empty text.
  [[nodiscard]] std::string_view text(int column) const;
  [[nodiscard]] std::string string(int column) const { return std::string(text(column)); }

 private:
  friend class Database;
  Query(sqlite3_stmt* statement, std::string file);

  void reset();
  void bind(int index, std::string_view text);
  void bind(int index, Blob blob);
  void bind(int index, double number);
  void bind_integer(int index, int64_t integer);
  void bind(int index, std::integral auto integer) {
    bind_integer(index, static_cast<int64_t>(integer));
  }
  template <typename Value>
  void bind(int index, const std::optional<Value>& value) {
    if (value) bind(index, *value);
  }

  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
  std::string file_;
};

/// An SQLite file. Whatever the access, its triggers never run and its schema calls no function
/// that could do harm. Failures throw Error with the file's name.
class Database {
 public:
  enum class Access {
    Foreign,  ///< Read-only, and without its views, which could run for ever.
    Write,    ///< Creates the file, and waits for other writers.
  };

  explicit Database(const fs::path& path, Access access = Access::Foreign);

  [[nodiscard]] Query query(const std::string& sql) const;
  /// Runs any number of statements.
  void execute(const std::string& sql);
  /// Holds the write lock while `work` runs, and rolls every change back if `work` throws.
  void in_transaction(const std::function<void()>& work);
  [[nodiscard]] int64_t last_row_id() const;

  [[nodiscard]] const std::string& file() const { return file_; }

 private:
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
  std::string file_;
};

/// What follows `prefix` in the name of each table that starts with it, in order.
std::vector<std::string> table_suffixes(const Database& database, std::string_view prefix);

std::string sql_identifier(std::string_view name);

bool is_database(const fs::path& path);

}  // namespace kernelgate
