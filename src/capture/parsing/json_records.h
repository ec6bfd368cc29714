#pragma once

// Streams JSON of any size, picking out the fields of some arrays' elements. The reader takes what
// profilers write and RapidJSON refuses: raw control characters, stray backslashes and bare quotes
// in strings. It also takes NaN, decimal commas in values that are not needed, and several
// documents in a row. RapidJSON is also slower at this work: docs/performance.md has the ratio.

#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "util/io/files.h"

namespace kernelgate {

/// The values at one path in the current record, as the file spells them. Booleans are 1 and 0.
class JsonField {
 public:
  explicit JsonField(std::string path) : path_(std::move(path)) {}

  [[nodiscard]] bool present() const { return count_ > 0; }
  /// The first value, or an empty text if the field is absent.
  [[nodiscard]] std::string_view text() const {
    return present() ? values_[0] : std::string_view();
  }
  [[nodiscard]] std::string string() const { return std::string(text()); }
  /// All values, for a path that leads through an array.
  [[nodiscard]] std::vector<std::string> texts() const;
  [[nodiscard]] std::optional<uint64_t> optional_integer(size_t index = 0) const;
  /// Returns nothing if the value is absent. Throws Error if the value does not fit 32 bits.
  [[nodiscard]] std::optional<uint32_t> optional_count(size_t index = 0) const;
  /// Throws Error if the value is absent or is no whole number.
  [[nodiscard]] uint64_t integer() const;

  void add(std::string_view value);
  /// The value that was added last.
  std::string& last() { return values_[count_ - 1]; }
  void clear() { count_ = 0; }

 private:
  std::string path_;
  std::vector<std::string> values_;  ///< Keeps its storage between records.
  size_t count_ = 0;
};

class JsonScanner;

/// The values at one path in a file. A new object stands for each whole document.
class JsonRecords {
 public:
  /// The records at a path below these, such as "tool[].agents[]".
  JsonRecords& records(std::string_view path);
  /// Declares a field by its path within a record, such as "info.grid[]". The empty path is the
  /// record itself.
  const JsonField* field(std::string_view path);
  /// Sets the function that is called as each record ends, while the fields hold its values.
  void each(std::function<void()> handler) { handler_ = std::move(handler); }

  /// Reads a file and calls the handlers. An Error from a handler gains the file and the place.
  void read(const fs::path& path, size_t block_bytes = size_t{1} << 17U);

 private:
  [[nodiscard]] JsonRecords* member(std::string_view key) const;
  /// `node` is null for a value that no one asked for.
  static void read_value(JsonScanner& scanner, JsonRecords* node, size_t depth);
  static void read_members(JsonScanner& scanner, JsonRecords* node, size_t depth);

  std::vector<std::pair<std::string, std::unique_ptr<JsonRecords>>> members_;
  std::unique_ptr<JsonRecords> items_;
  JsonField* field_ = nullptr;  ///< Takes the values at this path, for a record above.
  std::function<void()> handler_;
  std::list<JsonField> fields_;
};

}  // namespace kernelgate
