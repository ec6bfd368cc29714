#include "store/json/json_output.h"

#include <rapidjson/prettywriter.h>
#include <rapidjson/stringbuffer.h>

#include <cmath>
#include <utility>

#include "util/text.h"
#include "util/unicode.h"

namespace kernelgate {

double rounded(double value, int digits) {
  if (value == std::round(value) || std::abs(value) >= std::pow(10, digits - 1))
    return std::round(value);
  // Powers of ten are exact up to here, which makes the quotient the nearest double.
  constexpr double kMostExact = 22;
  const double decimals = digits - 1 - std::floor(std::log10(std::abs(value)));
  const double scale = std::pow(10, decimals);
  return decimals > kMostExact ? value : std::round(value * scale) / scale;
}

struct JsonOutput::State {
  struct Key {
    std::optional<std::string_view> name;
    bool required = true;
  };
  struct Level {
    Key key;
    bool is_object = false;
  };

  State(JsonStyle chosen, TextSink into) : style(chosen), sink(std::move(into)) {
    pretty.SetIndent(' ', 2);
  }

  void with_writer(auto write) { style == JsonStyle::Readable ? write(pretty) : write(plain); }

  void write_value(Key key, auto write) {
    ++values;
    with_writer([&](auto& writer) {
      if (key.name) writer.Key(key.name->data(), static_cast<unsigned>(key.name->size()));
      write(writer);
    });
  }

  /// Lists and objects are begun only now, when it is certain that they are written.
  void begin_levels() {
    for (; begun < levels.size(); ++begun) {
      write_value(levels[begun].key, [&](auto& writer) {
        levels[begun].is_object ? writer.StartObject() : writer.StartArray();
      });
    }
  }

  void open(bool is_object) {
    levels.push_back({std::exchange(next_key, {}), is_object});
    if (levels.back().key.required) begin_levels();
  }

  void scalar(auto write) {
    constexpr size_t kPieceBytes = size_t{1} << 16U;
    begin_levels();
    write_value(std::exchange(next_key, {}), write);
    if (buffer.GetSize() > kPieceBytes) flush();
  }

  void flush() {
    const std::string_view piece(buffer.GetString(), buffer.GetSize());
    // "##[" anywhere in a line of an Actions log is a command to the runner.
    contains(piece, "##[") ? sink(replace_all(std::string(piece), "##[", R"(#\u0023[)"))
                           : sink(piece);
    buffer.Clear();
  }

  JsonStyle style;
  TextSink sink;
  rapidjson::StringBuffer buffer;
  rapidjson::Writer<rapidjson::StringBuffer> plain{buffer};
  rapidjson::PrettyWriter<rapidjson::StringBuffer> pretty{buffer};
  Key next_key;
  std::vector<Level> levels;
  size_t begun = 0;  ///< How many of `levels` are in the text.
  size_t values = 0;
};

JsonOutput::JsonOutput(JsonStyle style, TextSink sink)
    : state_(std::make_unique<State>(style, std::move(sink))) {}

JsonOutput::~JsonOutput() = default;

void JsonOutput::key(std::string_view name, bool required) {
  state_->next_key = {name, required || state_->style != JsonStyle::Stored};
}

void JsonOutput::open_object() {
  state_->open(true);
}

void JsonOutput::open_list() {
  state_->open(false);
}

void JsonOutput::close() {
  const bool is_object = state_->levels.back().is_object;
  state_->levels.pop_back();
  if (state_->begun <= state_->levels.size()) return;
  --state_->begun;
  state_->with_writer([&](auto& writer) { is_object ? writer.EndObject() : writer.EndArray(); });
}

void JsonOutput::null() {
  if (state_->next_key.required) return state_->scalar([](auto& writer) { writer.Null(); });
  state_->next_key = {};
}

void JsonOutput::boolean(bool value) {
  state_->scalar([&](auto& writer) { writer.Bool(value); });
}

void JsonOutput::integer(int64_t value) {
  state_->scalar([&](auto& writer) { writer.Int64(value); });
}

void JsonOutput::integer(uint64_t value) {
  state_->scalar([&](auto& writer) { writer.Uint64(value); });
}

void JsonOutput::number(double value) {
  constexpr double kLargestExact = 9e15;
  if (!std::isfinite(value)) return null();
  value = as_stored(value);
  if (value == std::floor(value) && std::abs(value) < kLargestExact)
    return integer(static_cast<int64_t>(value));
  state_->scalar([&](auto& writer) { writer.Double(value); });
}

void JsonOutput::text(std::string_view value) {
  const std::string valid = valid_utf8(value);
  state_->scalar(
      [&](auto& writer) { writer.String(valid.data(), static_cast<unsigned>(valid.size())); });
}

size_t JsonOutput::finish() {
  state_->buffer.Put('\n');
  state_->flush();
  return state_->values;
}

}  // namespace kernelgate
