#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kernelgate {

/// Other programs' JSON, in which any field may be null or absent, and a number may be NaN.
/// Fields are named by JSON pointer; the empty pointer names the value itself.
class JsonDocument {
 public:
  /// Text that is not JSON has no fields, and a `fault`.
  explicit JsonDocument(std::string_view text);
  /// Reads the value that `text` starts with, and removes it from `text`, or all up to the fault.
  static JsonDocument take_from(std::string_view& text);

  /// Why the text is not JSON, as "line 3: cause". Empty for valid JSON.
  [[nodiscard]] const std::string& fault() const;
  [[nodiscard]] bool has(const std::string& pointer) const;
  [[nodiscard]] bool is_list() const;
  [[nodiscard]] std::vector<JsonDocument> items(const std::string& pointer = "") const;
  [[nodiscard]] std::vector<std::pair<std::string, JsonDocument>> members(
      const std::string& pointer = "") const;
  /// The field's text, or an empty text if the field is no string.
  [[nodiscard]] std::string text(const std::string& pointer) const;
  /// A string, number or boolean as text. Any other field gives an empty text.
  [[nodiscard]] std::string spelling(const std::string& pointer) const;
  [[nodiscard]] std::optional<uint64_t> integer(const std::string& pointer) const;
  /// The field's value if it is a finite number, or a string that spells such a number.
  [[nodiscard]] std::optional<double> number(const std::string& pointer) const;

 private:
  struct Tree;
  JsonDocument(std::shared_ptr<const Tree> tree, const void* node)
      : tree_(std::move(tree)), node_(node) {}

  std::shared_ptr<const Tree> tree_;
  const void* node_;  ///< Opaque, to keep the parser's headers out of other files.
};

bool is_json_pointer(const std::string& text);

/// A JSON string that is also safe in an Actions log. Invalid UTF-8 is replaced.
std::string json_quote(std::string_view text);

std::string json_object(const std::map<std::string, std::string>& fields);

}  // namespace kernelgate
