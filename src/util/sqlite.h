#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "util/files.h"

struct sqlite3;
struct sqlite3_stmt;

namespace kernelgate {

/// The rows of one statement. Must not outlive its Database.
class Query {
 public:
  bool next();
  [[nodiscard]] int64_t integer(int column) const;
  [[nodiscard]] std::optional<int64_t> optional_integer(int column) const;
  [[nodiscard]] double number(int column) const;
  /// Valid until `next`; empty for NULL.
  [[nodiscard]] std::string_view text(int column) const;

 private:
  friend class Database;
  Query(sqlite3_stmt* statement, std::string file);

  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
  std::string file_;
};

/// An SQLite file from elsewhere, opened read-only with its schema untrusted.
/// Failures throw Error with the file's name.
class Database {
 public:
  explicit Database(const fs::path& path);

  [[nodiscard]] Query query(const std::string& sql) const;

 private:
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
  std::string file_;
};

std::string sql_identifier(std::string_view name);

}  // namespace kernelgate
