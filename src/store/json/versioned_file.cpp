#include "store/json/versioned_file.h"

#include "util/io/input.h"
#include "util/io/leftovers.h"

namespace kernelgate {
namespace {

/// Refuses costly shapes before a tree is built. A tree takes far more memory than its text, and
/// finding a key in a map takes linear time.
class ShapeCheck : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, ShapeCheck> {
 public:
  explicit ShapeCheck(size_t bytes) : most_values_(bytes / kLeastBytesPerValue) {}

  bool Default() { return within(++values_, most_values_, "values"); }
  static bool Key(const char* /*key*/, rapidjson::SizeType /*length*/, bool /*copy*/) {
    return true;
  }
  bool StartArray() { return Default() && within(++depth_, kDeepest, "levels of nesting"); }
  bool StartObject() { return StartArray(); }
  bool EndArray(rapidjson::SizeType /*items*/) { return depth_-- > 0; }
  bool EndObject(rapidjson::SizeType keys) {
    return within(keys, kMostKeys, "keys in one map") && EndArray(keys);
  }

 private:
  static constexpr size_t kDeepest = 32;
  static constexpr size_t kMostKeys = 2000;

  static bool within(size_t count, size_t most, const char* what) {
    if (count > most)
      throw FieldError("", fmt::format("refused: the file has more than {} {}", most, what));
    return true;
  }

  size_t most_values_;
  size_t values_ = 0;
  size_t depth_ = 0;
};

}  // namespace

StoredDocument::StoredDocument(const fs::path& path, std::optional<size_t> strangers_limit)
    : file_(path),
      text_(strangers_limit ? read_whole_text(path, *strangers_limit) : read_whole_text(path)),
      fingerprint_(kernelgate::fingerprint(text_)),
      room_(2 * text_.size() + 1024),
      pool_(room_.begin(), room_.size()) {
  refuse_git_leftovers(file_, text_);
  try {
    if (strangers_limit) {
      ShapeCheck shape(*strangers_limit);
      rapidjson::StringStream stream(text_.c_str());
      rapidjson::Reader().Parse(stream, shape);
    }
    tree_ = parse_json(text_, &pool_);
    const JsonReader reader(tree_);
    int schema = 0;
    if (reader.find("verdict") != nullptr) kind_ = "report";
    reader("schema", schema);
    reader("kind", kind_);
    reader.check(schema > 0, "not a kernelgate document: it has no \"schema\"");
    reader.check(schema <= kSchema,
                 fmt::format("schema {} is from a later kernelgate; upgrade kernelgate", schema));
  } catch (const FieldError& error) {
    throw Error("{}: {}", file_, error.what());
  }
}

size_t StoredDocument::length_of(const char* key) const {
  const Json* list = JsonReader(tree_).find(key);
  return list != nullptr && list->IsArray() ? list->Size() : 0;
}

}  // namespace kernelgate
