#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "util/files.h"

namespace kernelgate {

/// One element of a JSON array, flattened to paths such as "dispatch_info.grid_size.x".
/// An element that is a plain value has the empty path.
class JsonRecord {
 public:
  /// The value as the file spells it; empty if absent.
  [[nodiscard]] std::string_view text(std::string_view path) const;
  /// Every value at a path that leads through an array, such as "records[].value".
  [[nodiscard]] std::vector<std::string_view> texts(std::string_view path) const;
  [[nodiscard]] std::optional<uint64_t> optional_integer(std::string_view path) const;
  /// Throws Error if it is absent or no whole number.
  [[nodiscard]] uint64_t integer(std::string_view path) const;

  void clear() { size_ = 0; }
  void add(std::string_view path, std::string_view value);

 private:
  std::vector<std::pair<std::string, std::string>> fields_;  ///< Keeps its storage between records.
  size_t size_ = 0;
};

struct JsonHandlers {
  /// By the path of an array's elements, such as "tool[].agents[]".
  std::map<std::string, std::function<void(const JsonRecord&)>, std::less<>> records;
  /// By the path of an object, called when it ends.
  std::map<std::string, std::function<void()>, std::less<>> ends;
};

/// Streams a file of any size past the handlers. An Error that they throw gains the file and
/// offset.
void read_json_records(const fs::path& path, const JsonHandlers& handlers);

}  // namespace kernelgate
