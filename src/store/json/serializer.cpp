#include "store/json/serializer.h"

#include <rapidjson/error/en.h>
#include <rapidjson/prettywriter.h>
#include <rapidjson/stringbuffer.h>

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

double rounded(double value, int digits) {
  if (value == std::round(value) || std::abs(value) >= std::pow(10, digits - 1))
    return std::round(value);
  // Powers of ten are exact up to here, which makes the quotient the nearest double.
  constexpr double kMostExact = 22;
  const double decimals = digits - 1 - std::floor(std::log10(std::abs(value)));
  const double scale = std::pow(10, decimals);
  return decimals > kMostExact ? value : std::round(value * scale) / scale;
}

Json json_number(double value) {
  constexpr double kLargestExact = 9e15;

  if (!std::isfinite(value)) return {};
  value = as_stored(value);
  if (value == std::floor(value) && std::abs(value) < kLargestExact)
    return Json(static_cast<int64_t>(value));
  return Json(value);
}

Json json_string(std::string_view text, JsonPool& pool) {
  const std::string valid = valid_utf8(text);
  return {valid.data(), static_cast<rapidjson::SizeType>(valid.size()), pool};
}

std::string json_text(const Json& node, JsonStyle style) {
  rapidjson::StringBuffer buffer;
  if (style == JsonStyle::Readable) {
    rapidjson::PrettyWriter<rapidjson::StringBuffer> writer(buffer);
    node.Accept(writer.SetIndent(' ', 2));
  } else {
    rapidjson::Writer writer(buffer);
    node.Accept(writer);
  }
  buffer.Put('\n');
  // "##[" anywhere in a line of an Actions log is a command to the runner.
  return replace_all({buffer.GetString(), buffer.GetSize()}, "##[", R"(#\u0023[)");
}

void JsonWriter::add(const char* key, Json value, bool even_if_empty) {
  const bool empty = value.IsNull() || (value.IsArray() && value.Empty()) ||
                     (value.IsObject() && value.ObjectEmpty());
  if (even_if_empty || !empty) object_.AddMember(rapidjson::StringRef(key), value, pool_);
}

const Json* JsonReader::find(const char* key) const {
  if (!node_.IsObject()) return nullptr;
  const auto member = node_.FindMember(key);
  return member == node_.MemberEnd() || member->value.IsNull() ? nullptr : &member->value;
}

std::string JsonReader::text() const {
  if (node_.IsString()) return valid_utf8({node_.GetString(), node_.GetStringLength()});
  check(!node_.IsArray() && !node_.IsObject(), "expected text");
  return std::string(trim(json_text(node_, JsonStyle::Stored)));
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
