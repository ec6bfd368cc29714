#pragma once

// Streams JSON of any size, picking out the fields of some arrays' elements. It takes what
// profilers write and strict parsers refuse: NaN, raw control characters, several documents in a
// row.

#include <cstdint>
#include <deque>
#include <functional>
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
  /// The first; empty if there is none.
  [[nodiscard]] std::string_view text() const {
    return present() ? values_[0] : std::string_view();
  }
  [[nodiscard]] std::string string() const { return std::string(text()); }
  /// For a path that leads through an array.
  [[nodiscard]] std::vector<std::string> texts() const;
  [[nodiscard]] std::optional<uint64_t> optional_integer(size_t index = 0) const;
  /// Nothing if it is absent. Throws Error if it does not fit.
  [[nodiscard]] std::optional<uint32_t> optional_count(size_t index = 0) const;
  /// Throws Error if it is absent or no whole number.
  [[nodiscard]] uint64_t integer() const;

  void add(std::string_view value);
  void clear() { count_ = 0; }

 private:
  std::string path_;
  std::vector<std::string> values_;  ///< Keeps its storage between records.
  size_t count_ = 0;
};

struct JsonNode;

/// The values at one path, such as "tool[].agents[]". The empty path is each whole document.
class JsonRecords {
 public:
  explicit JsonRecords(JsonNode& node) : node_(node) {}

  /// By its path within a record, such as "info.grid[]". The empty path is the record itself.
  const JsonField* field(std::string_view path);
  /// Called as each record ends, while its fields hold.
  void each(std::function<void()> handler);

 private:
  JsonNode& node_;
};

class JsonLayout {
 public:
  JsonLayout();
  ~JsonLayout();

  JsonRecords records(std::string_view path);

  /// An Error that a handler throws gains the file and the place.
  void read(const fs::path& path, size_t block_bytes = size_t{1} << 17U);

 private:
  std::unique_ptr<JsonNode> root_;
};

}  // namespace kernelgate
