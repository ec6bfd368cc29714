#pragma once

// Turns values into JSON trees and back. A type takes part by a function
//
//   template <typename Archive> void fields(Archive& a, T& value)
//
// that calls `a("key", value.member)` for each member, so that reading and writing cannot drift
// apart. A reader keeps a member's default if its key is absent, unless it is `a.required`.

#include <array>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "util/enum_names.h"
#include "util/error.h"
#include "util/numbers.h"
#include "util/text.h"

namespace kernelgate {

using Json = nlohmann::ordered_json;

template <typename T, template <typename...> typename Template>
inline constexpr bool kIs = false;
template <template <typename...> typename Template, typename... Arguments>
inline constexpr bool kIs<Template<Arguments...>, Template> = true;

template <typename T>
concept Sequence = !std::same_as<T, std::string> && !kIs<T, std::map> && std::ranges::range<T>;

/// Maps of plain values are objects. Maps of records are lists, since their keys can be very long.
template <typename T>
concept PlainMap = kIs<T, std::map> && (std::is_arithmetic_v<typename T::mapped_type> ||
                                        std::same_as<typename T::mapped_type, std::string>);

/// Drops the rounding error of logarithms, so that 100 is written as 100.
Json number_json(double value, int digits = 12);

class JsonWriter {
 public:
  template <typename T>
  static Json write(const T& value) {
    if constexpr (kIs<T, std::optional>) {
      return value ? write(*value) : Json();
    } else if constexpr (NamedEnum<T>) {
      return name_of(value);
    } else if constexpr (std::is_floating_point_v<T>) {
      return number_json(value);
    } else if constexpr (std::is_arithmetic_v<T> || std::same_as<T, std::string>) {
      return value;
    } else if constexpr (Sequence<T>) {
      Json list = Json::array();
      for (const auto& item : value) list.push_back(write(item));
      return list;
    } else if constexpr (PlainMap<T>) {
      Json object = Json::object();
      for (const auto& [key, item] : value) object[key] = write(item);
      return object;
    } else if constexpr (kIs<T, std::map>) {
      Json list = Json::array();
      for (const auto& [key, item] : value) {
        list.push_back({{"name", key}});
        list.back().update(write(item));
      }
      return list;
    } else {
      JsonWriter writer;
      fields(writer, const_cast<T&>(value));  // NOLINT(*-const-cast): a writer only reads them.
      return std::move(writer.object_);
    }
  }

  template <typename T>
  void operator()(const char* key, const T& value) {
    object_[key] = write(value);
  }
  template <typename T>
  void required(const char* key, const T& value) {
    (*this)(key, value);
  }
  /// For a text that is empty when it is not known.
  void or_null(const char* key, const std::string& text) {
    object_[key] = text.empty() ? Json() : Json(text);
  }
  void check(bool /*holds*/, std::string_view /*fault*/) const {}

 private:
  Json object_ = Json::object();
};

/// A value that does not fit its field. `path` is like "workloads[2].status".
class FieldError : public Error {
 public:
  FieldError(const std::string& path, std::string_view cause)
      : Error("{}{}{}", path, path.empty() ? "" : ": ", cause), path_(path) {}
  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
};

/// Takes numbers and booleans from text too, because YAML does not tell them apart.
class JsonReader {
 public:
  explicit JsonReader(const Json& node, std::string path = "")
      : node_(node), path_(std::move(path)) {}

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
      value = text();
    } else if constexpr (std::same_as<T, bool>) {
      value = boolean();
    } else if constexpr (std::is_floating_point_v<T>) {
      value = number();
    } else if constexpr (std::is_integral_v<T>) {
      const double whole = number();
      check(whole == std::floor(whole) && whole >= 0 &&
                whole < std::ldexp(1, std::numeric_limits<T>::digits),
            "expected a whole number in range");
      value = static_cast<T>(whole);
    } else if constexpr (PlainMap<T>) {
      check(node_.is_object(), "expected a map");
      for (const auto& item : node_.items()) required(item.key().c_str(), value[item.key()]);
    } else if constexpr (std::ranges::range<T>) {
      check(node_.is_array(), "expected a list");
      for (size_t i = 0; i < node_.size(); ++i)
        JsonReader(node_[i], fmt::format("{}[{}]", path_, i)).read_item(value, i);
    } else {
      check(node_.is_object(), "expected a map");
      fields(*this, value);
    }
  }

  template <typename T>
  void operator()(const char* key, T& value) const {
    if (has(key)) JsonReader(node_[key], path_.empty() ? key : path_ + "." + key).read(value);
  }
  template <typename T>
  void required(const char* key, T& value) const {
    if (!has(key)) fail(fmt::format("'{}' is missing", key));
    (*this)(key, value);
  }
  void or_null(const char* key, std::string& text) const { (*this)(key, text); }
  void check(bool holds, std::string_view fault) const {
    if (!holds) fail(fault);
  }

 private:
  template <typename T>
  void read_item(T& container, size_t index) const {
    if constexpr (kIs<T, std::map>) {
      std::string name;
      required("name", name);
      read(container[name]);
    } else if constexpr (kIs<T, std::vector> || kIs<T, std::set>) {
      typename T::value_type item{};
      read(item);
      container.insert(container.end(), std::move(item));
    } else {
      check(index < container.size(), "one item too many");
      read(container[index]);
    }
  }

  [[nodiscard]] bool has(const char* key) const {
    return node_.contains(key) && !node_[key].is_null();
  }
  [[nodiscard]] std::string text() const;
  [[nodiscard]] double number() const;
  [[nodiscard]] bool boolean() const;
  [[noreturn]] void fail(std::string_view cause) const { throw FieldError(path_, cause); }

  const Json& node_;
  std::string path_;
};

/// Removes nulls and empty texts, lists and maps from every map, where absence means the same.
void prune(Json& node);

/// Invalid UTF-8 is replaced. An `indent` of -1 gives one line.
std::string json_text(const Json& node, int indent = 2);

}  // namespace kernelgate
