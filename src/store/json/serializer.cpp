#include "store/json/serializer.h"

#include <rapidjson/error/en.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include "util/parsing/numbers.h"
#include "util/unicode.h"

namespace kernelgate {
namespace {

/// Makes the recursive parser, which is quicker than the iterative parser, safe for any depth.
class ShallowTree : public rapidjson::Document {
 public:
  explicit ShallowTree(JsonPool* pool) : rapidjson::Document(pool) {}

  bool StartObject() { return ++depth_ < kDeepest && rapidjson::Document::StartObject(); }
  bool StartArray() { return ++depth_ < kDeepest && rapidjson::Document::StartArray(); }
  bool EndObject(rapidjson::SizeType size) {
    return depth_-- > 0 && rapidjson::Document::EndObject(size);
  }
  bool EndArray(rapidjson::SizeType size) {
    return depth_-- > 0 && rapidjson::Document::EndArray(size);
  }

 private:
  static constexpr int kDeepest = 64;
  int depth_ = 0;
};

}  // namespace

const Json* JsonReader::find(const char* key) const {
  if (!node_.IsObject()) return nullptr;
  const auto member = node_.FindMember(key);
  return member == node_.MemberEnd() || member->value.IsNull() ? nullptr : &member->value;
}

std::string JsonReader::text() const {
  if (node_.IsString()) return valid_utf8({node_.GetString(), node_.GetStringLength()});
  check(!node_.IsArray() && !node_.IsObject(), "expected text");
  if (node_.IsInt64()) return std::to_string(node_.GetInt64());
  rapidjson::StringBuffer buffer;
  rapidjson::Writer writer(buffer);
  node_.Accept(writer);
  return buffer.GetString();
}

std::string JsonReader::masked_text() const {
  std::string plain = text();
  if (masked(plain) == plain) return plain;
  std::vector<std::string> names = sibling_names();
  names.push_back(plain);
  return masked_apart(names).at(plain);
}

std::vector<std::string> JsonReader::sibling_names() const {
  std::vector<std::string> names;
  if (parent_ == nullptr) return names;
  if (key_ == nullptr && parent_->node_.IsObject()) {
    for (const auto& member : parent_->node_.GetObject())
      names.push_back(JsonReader(member.name).text());
  }
  const JsonReader* list = parent_->parent_;
  if (key_ == nullptr || std::string_view(key_) != "name" || list == nullptr ||
      !list->node_.IsArray())
    return names;
  for (const Json& item : list->node_.GetArray()) {
    const Json* name = JsonReader(item).find("name");
    if (name != nullptr && name->IsString()) names.push_back(JsonReader(*name).text());
  }
  return names;
}

double JsonReader::number() const {
  if (node_.IsNumber() && std::isfinite(node_.GetDouble())) return node_.GetDouble();
  check(node_.IsString() || node_.IsBool(), "expected a number");
  const auto value = parse_number(text());
  if (!value) fail(fmt::format("expected a number, not '{}'", text()));
  return *value;
}

double JsonReader::whole_number(int bits) const {
  const double whole = number();
  check(whole == std::floor(whole) && whole >= 0 &&
            whole < 2 * static_cast<double>(uint64_t{1} << (bits - 1)),
        "expected a whole number in range");
  return whole;
}

bool JsonReader::boolean() const {
  if (node_.IsBool()) return node_.GetBool();
  const std::string word = node_.IsString() ? lowercase(text()) : "";
  check(word == "true" || word == "false", "expected true or false");
  return word == "true";
}

std::string JsonReader::path() const {
  if (parent_ == nullptr) return "";
  const std::string outer = parent_->path();
  if (key_ == nullptr) return fmt::format("{}[{}]", outer, index_);
  return outer.empty() ? key_ : outer + "." + key_;
}

rapidjson::Document parse_json(std::string& text, JsonPool* pool) {
  ShallowTree tree(pool);
  rapidjson::InsituStringStream stream(text.data());
  rapidjson::ParseResult result;
  auto parse = [&](rapidjson::Document& /*tree*/) {
    result =
        rapidjson::Reader().Parse<rapidjson::kParseInsituFlag | rapidjson::kParseFullPrecisionFlag>(
            stream, tree);
    return !result.IsError();
  };
  tree.Populate(parse);
  if (result.IsError()) {
    throw FieldError("", fmt::format("not valid JSON at byte {}: {}", result.Offset(),
                                     result.Code() == rapidjson::kParseErrorTermination
                                         ? "the values are nested too deeply"
                                         : rapidjson::GetParseError_En(result.Code())));
  }
  return std::move(static_cast<rapidjson::Document&>(tree));
}

}  // namespace kernelgate
