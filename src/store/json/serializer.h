#pragma once

// Writes values as JSON, and reads them from JSON trees. A type takes part by a function
//
//   void fields(auto& a, T& value)
//
// that calls `a("key", value.member)` for each member, so that reading and writing cannot drift
// apart. A reader keeps a member's default if its key is absent, unless the call is `a.required`.
// A writer also takes such a function in place of a value.
//
// Secrets are masked in both directions, so that a stored name equals the name in a new capture.

#include <rapidjson/document.h>

#include <cmath>
#include <ranges>

#include "model/run.h"
#include "store/json/json_output.h"
#include "util/enum_names.h"
#include "util/error.h"
#include "util/parallel.h"
#include "util/secrets.h"
#include "util/text.h"
#include "util/unicode.h"

namespace kernelgate {

using Json = rapidjson::Value;
/// Owns the memory of trees.
using JsonPool = Json::AllocatorType;

template <typename T, template <typename...> typename Template>
inline constexpr bool kIs = false;
template <template <typename...> typename Template, typename... Arguments>
inline constexpr bool kIs<Template<Arguments...>, Template> = true;

/// Maps of plain values are objects. Maps of structs are lists, since their keys can be very long.
template <typename T>
concept PlainMap = kIs<T, std::map> && (std::is_arithmetic_v<typename T::mapped_type> ||
                                        std::same_as<typename T::mapped_type, std::string>);

class JsonWriter {
 public:
  explicit JsonWriter(JsonOutput& out) : out_(out) {}

  template <typename T>
  void write(const T& value) {
    if constexpr (kIs<T, std::optional>) {
      value ? write(*value) : out_.null();
    } else if constexpr (NamedEnum<T>) {
      out_.text(name_of(value));
    } else if constexpr (std::is_floating_point_v<T>) {
      out_.number(value);
    } else if constexpr (std::same_as<T, bool>) {
      out_.boolean(value);
    } else if constexpr (std::is_integral_v<T>) {
      out_.integer(std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>{value});
    } else if constexpr (std::same_as<T, std::string>) {
      out_.text(masked(value));
    } else if constexpr (std::same_as<T, Window>) {
      out_.text(value.text());
    } else if constexpr (std::ranges::range<T> && !PlainMap<T>) {
      out_.open_list();
      for (const auto& item : value) write(item);
      out_.close();
    } else {
      out_.open_object();
      add_fields(value);
      out_.close();
    }
  }

  template <typename T>
  void operator()(const char* key, const T& value) {
    out_.key(key, false);
    write(value);
  }
  template <typename T>
  void required(std::string_view key, const T& value) {
    out_.key(key, true);
    write(value);
  }
  /// Writes null for an empty text, which stands for a value that is not known.
  void or_null(const char* key, const std::string& text) {
    out_.key(key, false);
    text.empty() ? out_.null() : write(text);
  }
  /// Leaves the key out, in any style, unless there is a value.
  template <typename T>
  void if_known(const char* key, const std::optional<T>& value) {
    if (value) (*this)(key, value);
  }
  /// Leaves out a figure that is zero for most values.
  void unless_zero(const char* key, double value) {
    if (value != 0) (*this)(key, value);
  }
  /// Leaves out a map that is empty for most values.
  template <typename T>
  void unless_empty(const char* key, const T& values) {
    if (!values.empty()) (*this)(key, values);
  }
  void check(bool /*holds*/, std::string_view /*fault*/) const {}

  /// Adds the value's fields to the object that is being written.
  template <typename T>
  void add_fields(const T& value) {
    if constexpr (PlainMap<T>) {
      for (const auto& [key, item] : value) required(valid_utf8(masked(key)), item);
    } else if constexpr (kIs<T, std::pair>) {
      required("name", value.first);
      add_fields(value.second);
    } else if constexpr (std::invocable<T, JsonWriter&>) {
      value(*this);
    } else {
      fields(*this, const_cast<T&>(value));  // NOLINT(*-const-cast): a writer only reads fields.
    }
  }

 private:
  JsonOutput& out_;
};

/// A list with an object for each index, whose fields `write` gives.
template <typename Write>
auto objects(size_t count, Write write) {
  const auto object = [write](size_t i) { return [write, i](JsonWriter& a) { write(a, i); }; };
  std::vector<decltype(object(0))> list;
  for (size_t i = 0; i < count; ++i) list.push_back(object(i));
  return list;
}

/// Returns the number of values written, with the lists and objects.
template <typename T>
size_t write_json(const T& value, JsonStyle style, const TextSink& sink) {
  JsonOutput out(style, sink);
  JsonWriter(out).write(value);
  return out.finish();
}

template <typename T>
std::string to_json(const T& value, JsonStyle style) {
  std::string text;
  write_json(value, style, [&](std::string_view piece) { text += piece; });
  return text;
}

/// A value that does not fit its field. `path` is like "workloads[2].status".
class FieldError : public Error {
 public:
  FieldError(const std::string& path, std::string_view cause)
      : Error("{}{}{}", path, path.empty() ? "" : ": ", cause), path_(path) {}
  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
};

/// Takes numbers and booleans from text too, because YAML's scalars have no types.
class JsonReader {
 public:
  explicit JsonReader(const Json& node) : node_(node) {}

  template <typename T>
  void read(T& value) const {
    if constexpr (kIs<T, std::optional>) {
      read(value.emplace());
    } else if constexpr (NamedEnum<T>) {
      const auto known = enum_named<T>(text());
      if (!known)
        fail(fmt::format("unknown value '{}'; {}", text(), spelling_hint(text(), names_of<T>())));
      value = *known;
    } else if constexpr (std::same_as<T, std::string>) {
      value = masked_text();
    } else if constexpr (std::same_as<T, Window>) {
      const auto window = Window::parse(text());
      check(window.has_value(), "expected all, steady, region:GLOB or per:METRIC");
      value = *window;
    } else if constexpr (std::same_as<T, bool>) {
      value = boolean();
    } else if constexpr (std::is_floating_point_v<T>) {
      value = number();
    } else if constexpr (std::is_integral_v<T>) {
      value = static_cast<T>(whole_number(std::numeric_limits<T>::digits));
    } else if constexpr (PlainMap<T>) {
      check(node_.IsObject(), "expected a map");
      for (const auto& member : node_.GetObject())
        JsonReader(member.value, *this, member.name.GetString())
            .read(value[JsonReader(member.name, *this, nullptr).masked_text()]);
    } else if constexpr (std::ranges::range<T>) {
      check(node_.IsArray(), "expected a list");
      if constexpr (std::same_as<T, std::vector<WorkloadRun>>) {
        value.resize(node_.Size());
        return for_each_index(value.size(), [&](size_t i) {
          JsonReader(node_[static_cast<rapidjson::SizeType>(i)], *this, nullptr, i).read(value[i]);
        });
      }
      for (rapidjson::SizeType i = 0; i < node_.Size(); ++i)
        JsonReader(node_[i], *this, nullptr, i).read_item(value);
    } else {
      check(node_.IsObject(), "expected a map");
      fields(*this, value);
    }
  }

  template <typename T>
  void operator()(const char* key, T& value) const {
    if (const Json* member = find(key)) JsonReader(*member, *this, key).read(value);
  }
  template <typename T>
  void required(const char* key, T& value) const {
    if (find(key) == nullptr) fail(fmt::format("'{}' is missing", key));
    (*this)(key, value);
  }
  void or_null(const char* key, std::string& text) const { (*this)(key, text); }
  void unless_zero(const char* key, double& value) const { (*this)(key, value); }
  template <typename T>
  void if_known(const char* key, std::optional<T>& value) const {
    (*this)(key, value);
  }
  template <typename T>
  void unless_empty(const char* key, T& values) const {
    (*this)(key, values);
  }
  void check(bool holds, std::string_view fault) const {
    if (!holds) fail(fault);
  }

  /// Any plain value's spelling.
  [[nodiscard]] std::string text() const;
  /// A member's value, or a null pointer if the key is absent or its value is null.
  [[nodiscard]] const Json* find(const char* key) const;

 private:
  JsonReader(const Json& node, const JsonReader& parent, const char* key, size_t index = 0)
      : node_(node), parent_(&parent), key_(key), index_(index) {}

  template <typename T>
  void read_item(T& container) const {
    if constexpr (kIs<T, std::map>) {
      std::string name;
      required("name", name);
      read(container.try_emplace(container.end(), std::move(name))->second);
    } else if constexpr (kIs<T, std::vector> || kIs<T, std::set>) {
      typename T::value_type item{};
      read(item);
      container.insert(container.end(), std::move(item));
    } else {
      check(index_ < container.size(), "the list has too many items");
      read(container[index_]);
    }
  }

  /// The text, masked. A map's key and the name of a list's item stay apart from their siblings'.
  [[nodiscard]] std::string masked_text() const;
  [[nodiscard]] std::vector<std::string> sibling_names() const;
  [[nodiscard]] double number() const;
  [[nodiscard]] double whole_number(int bits) const;
  [[nodiscard]] bool boolean() const;
  [[nodiscard]] std::string path() const;
  [[noreturn]] void fail(std::string_view cause) const { throw FieldError(path(), cause); }

  const Json& node_;
  const JsonReader* parent_ = nullptr;
  const char* key_ = nullptr;  ///< Null for an item of a list.
  size_t index_ = 0;
};

/// Parses in place, so the text must outlive the tree. Throws FieldError.
rapidjson::Document parse_json(std::string& text, JsonPool* pool = nullptr);

/// Throws FieldError.
template <typename T>
T from_json(std::string text) {
  T value;
  JsonReader(parse_json(text)).read(value);
  return value;
}

}  // namespace kernelgate
