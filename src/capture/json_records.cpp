#include "capture/json_records.h"

#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include "util/error.h"
#include "util/input.h"
#include "util/numbers.h"
#include "util/unicode.h"

namespace kernelgate {
namespace {

// NOLINTBEGIN(readability-identifier-naming): RapidJSON chooses these names.
class JsonStream {
 public:
  using Ch = char;

  explicit JsonStream(const fs::path& path) : input_(path), block_(size_t{1} << 16U) { refill(); }

  [[nodiscard]] char Peek() const { return block_[position_]; }
  char Take() {
    const char c = block_[position_];
    if (++position_ >= size_) refill();
    return c;
  }
  [[nodiscard]] size_t Tell() const { return offset_ + position_; }
  [[nodiscard]] bool at_end() const { return size_ == 0; }

  // Required of every stream, and only called when parsing in place.
  static char* PutBegin() { return nullptr; }
  static void Put(char) {}
  static size_t PutEnd(char*) { return 0; }

 private:
  void refill() {
    offset_ += size_;
    position_ = 0;
    size_ = input_.read(block_);
    if (size_ == 0) block_[0] = '\0';
  }

  Input input_;
  std::vector<char> block_;
  size_t size_ = 0;
  size_t position_ = 0;
  size_t offset_ = 0;
};

class RecordCollector : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, RecordCollector> {
 public:
  explicit RecordCollector(const JsonHandlers& handlers) : handlers_(handlers) {}

  bool StartObject() { return open(); }
  bool EndObject(rapidjson::SizeType) {
    close();
    if (const auto end = handler_ ? handlers_.ends.end() : handlers_.ends.find(path_);
        end != handlers_.ends.end()) {
      end->second();
    }
    return finish_value();
  }
  bool StartArray() {
    open();
    path_ += "[]";
    if (const auto found = handler_ ? handlers_.records.end() : handlers_.records.find(path_);
        found != handlers_.records.end()) {
      handler_ = &found->second;
      record_depth_ = openings_.size();
      record_prefix_ = path_.size();
    }
    return true;
  }
  bool EndArray(rapidjson::SizeType) {
    if (openings_.size() == record_depth_) handler_ = nullptr;
    close();
    return finish_value();
  }
  bool Key(const char* text, rapidjson::SizeType length, bool) {
    path_.resize(openings_.back());
    if (!path_.empty()) path_ += '.';
    path_.append(text, length);
    return true;
  }
  bool String(const char* text, rapidjson::SizeType length, bool) { return scalar({text, length}); }
  bool Bool(bool value) { return scalar(value ? "1" : "0"); }
  bool Null() { return finish_value(); }

 private:
  static constexpr size_t kDeepest = 64;

  bool open() {
    if (openings_.size() == kDeepest) throw Error("nested more than {} levels deep", kDeepest);
    openings_.push_back(path_.size());
    return true;
  }

  void close() {
    path_.resize(openings_.back());
    openings_.pop_back();
  }

  bool scalar(std::string_view value) {
    if (handler_)
      record_.add(std::string_view(path_).substr(std::min(record_prefix_ + 1, path_.size())),
                  value);
    return finish_value();
  }

  bool finish_value() {
    if (handler_ && openings_.size() == record_depth_) {
      (*handler_)(record_);
      record_.clear();
    }
    return true;
  }

  const JsonHandlers& handlers_;
  std::string path_;
  std::vector<size_t> openings_;  ///< The path's length at each open object or array.
  const std::function<void(const JsonRecord&)>* handler_ = nullptr;
  size_t record_depth_ = 0;
  size_t record_prefix_ = 0;
  JsonRecord record_;
};
// NOLINTEND(readability-identifier-naming)

}  // namespace

std::string_view JsonRecord::text(std::string_view path) const {
  for (size_t i = 0; i < size_; ++i) {
    if (fields_[i].first == path) return fields_[i].second;
  }
  return {};
}

std::vector<std::string_view> JsonRecord::texts(std::string_view path) const {
  std::vector<std::string_view> values;
  for (size_t i = 0; i < size_; ++i) {
    if (fields_[i].first == path) values.emplace_back(fields_[i].second);
  }
  return values;
}

std::optional<uint64_t> JsonRecord::optional_integer(std::string_view path) const {
  return parse_unsigned(text(path));
}

uint64_t JsonRecord::integer(std::string_view path) const {
  const auto value = optional_integer(path);
  if (!value)
    throw Error("{} is '{}', not a whole number from 0 to 2^64-1", path, shorten(text(path), 40));
  return *value;
}

void JsonRecord::add(std::string_view path, std::string_view value) {
  if (size_ == fields_.size()) fields_.emplace_back();
  fields_[size_].first = path;
  fields_[size_++].second = value;
}

void read_json_records(const fs::path& path, const JsonHandlers& handlers) {
  constexpr unsigned kFlags =
      rapidjson::kParseNumbersAsStringsFlag | rapidjson::kParseNanAndInfFlag;
  JsonStream stream(path);
  RecordCollector collector(handlers);
  try {
    const rapidjson::ParseResult result = rapidjson::Reader().Parse<kFlags>(stream, collector);
    if (result.IsError() && stream.at_end())
      throw Error("the JSON is cut off, as when its writer is killed");
    if (result.IsError())
      throw Error("not valid JSON: {}", rapidjson::GetParseError_En(result.Code()));
  } catch (const Error& error) {
    if (std::string_view(error.what()).starts_with(path.string())) throw;
    throw Error("{}: at byte {}: {}", path.string(), stream.Tell(), error.what());
  }
}

}  // namespace kernelgate
