#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "util/enum_names.h"

namespace kernelgate {

/// A value in a YAML document that knows its key and line. An accessor that meets the wrong kind
/// of value throws Error as "file:line: key: cause".
class Yaml {
 public:
  static constexpr size_t kMostBytes = size_t{64} << 20U;

  /// Resolves anchors and `<<` merges. Refuses repeated keys, and aliases that expand the tree
  /// beyond `most_bytes`.
  static Yaml parse(const std::string& text, const std::string& file,
                    size_t most_bytes = kMostBytes);

  [[nodiscard]] bool is_map() const { return kind_ == Kind::Map; }
  [[nodiscard]] bool is_list() const { return kind_ == Kind::List; }
  [[nodiscard]] bool is_null() const { return kind_ == Kind::Null; }
  /// The key of this value, or of the list that holds the value.
  [[nodiscard]] const std::string& key() const { return key_; }
  [[nodiscard]] int line() const { return line_; }
  /// About the memory that a copy of all keys and texts in this value takes.
  [[nodiscard]] size_t bytes() const;

  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] bool boolean() const;
  [[nodiscard]] int integer(int minimum) const;
  [[nodiscard]] double percent() const;
  [[nodiscard]] double seconds() const;
  /// A list of texts, or one text standing for a list of one.
  [[nodiscard]] std::vector<std::string> texts() const;

  template <NamedEnum Enum>
  [[nodiscard]] Enum choice() const {
    if (const auto value = enum_named<Enum>(text())) return *value;
    fail_unknown("value", text(), names_of<Enum>());
  }

  /// A list's items and a map's values, in order. A null has none.
  [[nodiscard]] const std::vector<Yaml>& items() const;
  [[nodiscard]] const std::vector<Yaml>& entries() const;
  [[nodiscard]] const Yaml* find(std::string_view key) const;
  [[nodiscard]] const Yaml& at(std::string_view key) const;
  /// Throws Error if the map has a key that is not among `keys`.
  void allow_keys(const std::vector<std::string>& keys) const;

  [[noreturn]] void fail(std::string_view cause) const;
  [[noreturn]] void fail_unknown(std::string_view what, std::string_view word,
                                 const std::vector<std::string>& choices) const;

 private:
  enum class Kind { Null, Scalar, List, Map };
  class Builder;

  Kind kind_ = Kind::Null;
  std::shared_ptr<const std::string> file_;
  int line_ = 1;
  std::string key_;
  std::string text_;
  std::vector<Yaml> children_;
};

}  // namespace kernelgate
