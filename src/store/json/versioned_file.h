#pragma once

// What every JSON document has around its content: `schema` and `kind`.

#include "store/json/serializer.h"
#include "util/flat_vector.h"
#include "util/io/files.h"

namespace kernelgate {

inline constexpr int kSchema = 1;

/// A limit of N bytes on a stranger's file also allows only N / 8 values.
inline constexpr size_t kLeastBytesPerValue = 8;

/// The document as a value to be written. The arguments must outlive it.
template <typename T>
auto document(std::string_view kind, const T& content) {
  return [kind, &content](JsonWriter& a) {
    a("schema", kSchema);
    a("kind", std::string(kind));
    a.add_fields(content);
  };
}

template <typename T>
std::string document_json(std::string_view kind, const T& content,
                          JsonStyle style = JsonStyle::Readable) {
  return to_json(document(kind, content), style);
}

/// Every function throws Error, with the file and the field, for a document that is damaged, of
/// another kind or from a later kernelgate.
class StoredDocument {
 public:
  /// With `strangers_limit`, refuses a file that has more bytes, or a shape that is costly to read.
  explicit StoredDocument(const fs::path& path, std::optional<size_t> strangers_limit = {});

  /// The document's `kind`, or an empty text if the document names no kind.
  [[nodiscard]] const std::string& kind() const { return kind_; }
  /// The fingerprint of the document's text.
  [[nodiscard]] const std::string& fingerprint() const { return fingerprint_; }
  [[nodiscard]] size_t bytes() const { return text_.size(); }
  /// The number of items in one of the document's own lists, or zero if it has no such list.
  [[nodiscard]] size_t length_of(const char* key) const;

  template <typename T>
  [[nodiscard]] T as(const std::string& kind) const {
    if (!kind_.empty() && kind_ != kind)
      throw Error("{}: this is a {}, and a {} is needed", file_, kind_, kind);
    try {
      T value;
      JsonReader(tree_).read(value);
      return value;
    } catch (const FieldError& error) {
      throw Error("{}: {}", file_, error.what());
    }
  }

 private:
  std::string file_;
  std::string text_;
  std::string fingerprint_;
  FlatVector<char> room_;  ///< The tree's memory. Huge pages are much quicker to get.
  JsonPool pool_;
  rapidjson::Document tree_;
  std::string kind_;
};

}  // namespace kernelgate
