#include "util/parsing/json_document.h"

#include <fmt/format.h>
#include <rapidjson/document.h>
#include <rapidjson/error/en.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/pointer.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <algorithm>
#include <cmath>

#include "util/parsing/numbers.h"
#include "util/text.h"
#include "util/unicode.h"

namespace kernelgate {

struct JsonDocument::Tree {
  static constexpr size_t kChunkBytes = 1024;  ///< Each line of a file may be a document.
  rapidjson::MemoryPoolAllocator<> pool{kChunkBytes};
  rapidjson::Document document{&pool};
  std::string fault;
};

namespace {

constexpr unsigned kFlags = rapidjson::kParseIterativeFlag | rapidjson::kParseNanAndInfFlag |
                            rapidjson::kParseFullPrecisionFlag;

const rapidjson::Value& node_at(const void* node, const std::string& pointer) {
  static const rapidjson::Value kNull;
  const rapidjson::Pointer path(pointer.c_str(), pointer.size());
  const auto* found =
      path.IsValid() ? path.Get(*static_cast<const rapidjson::Value*>(node)) : nullptr;
  return found == nullptr ? kNull : *found;
}

std::string string_of(const rapidjson::Value& value) {
  return value.IsString() ? valid_utf8({value.GetString(), value.GetStringLength()}) : "";
}

}  // namespace

JsonDocument JsonDocument::take_from(std::string_view& text) {
  auto tree = std::make_shared<Tree>();
  rapidjson::MemoryStream stream(text.data(), text.size());
  if (tree->document.ParseStream<kFlags | rapidjson::kParseStopWhenDoneFlag>(stream)
          .HasParseError())
    tree->fault = trim(text.substr(stream.Tell())).empty()
                      ? "the JSON is cut off"
                      : rapidjson::GetParseError_En(tree->document.GetParseError());
  text.remove_prefix(stream.Tell());
  const rapidjson::Value* root = &tree->document;
  return {std::move(tree), root};
}

JsonDocument::JsonDocument(std::string_view text) {
  auto tree = std::make_shared<Tree>();
  if (tree->document.Parse<kFlags>(text.data(), text.size()).HasParseError()) {
    const auto before = text.substr(0, tree->document.GetErrorOffset());
    tree->fault = fmt::format("line {}: {}", std::ranges::count(before, '\n') + 1,
                              before.size() >= trim(text).size()
                                  ? "the JSON is cut off"
                                  : rapidjson::GetParseError_En(tree->document.GetParseError()));
  }
  node_ = static_cast<const rapidjson::Value*>(&tree->document);
  tree_ = std::move(tree);
}

const std::string& JsonDocument::fault() const {
  return tree_->fault;
}

bool JsonDocument::has(const std::string& pointer) const {
  return !node_at(node_, pointer).IsNull();
}

bool JsonDocument::is_list() const {
  return node_at(node_, "").IsArray();
}

std::vector<JsonDocument> JsonDocument::items(const std::string& pointer) const {
  std::vector<JsonDocument> items;
  const auto& node = node_at(node_, pointer);
  if (!node.IsArray()) return items;
  for (const auto& item : node.GetArray()) items.push_back({tree_, &item});
  return items;
}

std::vector<std::pair<std::string, JsonDocument>> JsonDocument::members(
    const std::string& pointer) const {
  std::vector<std::pair<std::string, JsonDocument>> members;
  const auto& node = node_at(node_, pointer);
  if (!node.IsObject()) return members;
  for (const auto& member : node.GetObject())
    members.emplace_back(string_of(member.name), JsonDocument(tree_, &member.value));
  return members;
}

std::string JsonDocument::text(const std::string& pointer) const {
  return string_of(node_at(node_, pointer));
}

std::string JsonDocument::spelling(const std::string& pointer) const {
  const auto& node = node_at(node_, pointer);
  if (node.IsBool()) return node.GetBool() ? "true" : "false";
  return node.IsNumber() ? fmt::format("{}", node.GetDouble()) : string_of(node);
}

std::optional<uint64_t> JsonDocument::integer(const std::string& pointer) const {
  const auto& node = node_at(node_, pointer);
  return node.IsUint64() ? std::optional(node.GetUint64()) : std::nullopt;
}

std::optional<double> JsonDocument::number(const std::string& pointer) const {
  const auto& node = node_at(node_, pointer);
  if (!node.IsNumber()) return parse_number(string_of(node));
  return std::isfinite(node.GetDouble()) ? std::optional(node.GetDouble()) : std::nullopt;
}

bool is_json_pointer(const std::string& text) {
  return text.starts_with('/') && rapidjson::Pointer(text.c_str(), text.size()).IsValid();
}

std::string json_quote(std::string_view text) {
  rapidjson::StringBuffer buffer;
  const std::string valid = valid_utf8(text);
  rapidjson::Writer<rapidjson::StringBuffer>(buffer).String(
      valid.data(), static_cast<rapidjson::SizeType>(valid.size()));
  return replace_all(buffer.GetString(), "##[", R"(#\u0023[)");
}

std::string json_object(const std::map<std::string, std::string>& fields) {
  std::vector<std::string> members;
  for (const auto& [key, value] : fields)
    members.push_back(json_quote(key) + ":" + json_quote(value));
  return "{" + join(members, ",") + "}";
}

}  // namespace kernelgate
