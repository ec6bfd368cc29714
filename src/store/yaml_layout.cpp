#include "store/yaml_layout.h"

#include <yaml-cpp/emitter.h>
#include <yaml-cpp/emittermanip.h>

#include <algorithm>

namespace kernelgate {
namespace {

constexpr size_t kIndent = 2;
/// YAML allows 1,024 characters in a key that has no "? " before it.
constexpr size_t kLongestKey = 150;

bool is_plain_character(char c) {
  return is_word_character(c) || c == '_' || c == '.' || c == '/' || c == '=' || c == '-';
}

bool is_keyword(std::string_view text) {
  constexpr std::array kKeywords{"null", "true", "false", "yes", "no", "on", "off", "y", "n"};
  const auto is_text = [&](std::string_view word) {
    return std::ranges::equal(word, text, {}, {}, [](char c) { return c | ('a' - 'A'); });
  };
  return text.size() <= 5 && std::ranges::any_of(kKeywords, is_text);
}

bool is_flat(const Json& node) {
  return node.IsArray() ? node.Empty() || node[0].IsNumber() : !node.IsObject();
}

class LayoutWriter {
 public:
  /// Goes on in the present line, and ends its last line. `key` names the node or its list.
  void write(const Json& node, std::string_view key, size_t indent) {
    if (fits_one_line(node, key)) {
      write_flow(node, key);
      text += '\n';
    } else if (node.IsArray()) {
      for (const Json& item : node.GetArray()) {
        text.append(&item == node.Begin() ? 0 : indent, ' ').append("- ");
        write(item, key, indent + kIndent);
      }
    } else {
      for (size_t spaces = 0; const auto& member : node.GetObject()) {
        text.append(std::exchange(spaces, indent), ' ');
        write_key(member.name, "\n" + std::string(indent, ' '));
        const std::string_view name = member.name.GetString();
        if (fits_one_line(member.value, name)) {
          text += ' ';
        } else {
          text.append("\n").append(indent + kIndent, ' ');
        }
        write(member.value, name, indent + kIndent);
      }
    }
  }

  std::string text;

 private:
  static bool fits_one_line(const Json& node, std::string_view key) {
    if (!node.IsObject()) return is_flat(node);
    return node.ObjectEmpty() ||
           (key != "definition" && key != "kernels" && !key.empty() &&
            std::all_of(node.MemberBegin(), node.MemberEnd(),
                        [](const auto& member) { return is_flat(member.value); }));
  }

  void write_flow(const Json& node, std::string_view key) {
    const char* separator = "";
    if (node.IsArray()) {
      text += '[';
      for (const Json& item : node.GetArray()) {
        text += std::exchange(separator, ", ");
        write_flow(item, key);
      }
      text += ']';
    } else if (node.IsObject()) {
      text += '{';
      for (const auto& member : node.GetObject()) {
        text += std::exchange(separator, ", ");
        write_key(member.name, " ");
        text += ' ';
        write_flow(member.value, member.name.GetString());
      }
      text += '}';
    } else if (node.IsString()) {
      write_text({node.GetString(), node.GetStringLength()});
    } else if (node.IsDouble()) {
      constexpr int kDigits = 6;
      constexpr int kRoughDigits = 2;
      const bool rough = key.ends_with("noise") || key == "seconds";
      text += fmt::format("{}", rounded(node.GetDouble(), rough ? kRoughDigits : kDigits));
    } else {
      text += JsonReader(node).text();
    }
  }

  void write_key(const Json& name, std::string_view after_long_key) {
    const bool is_long = name.GetStringLength() > kLongestKey;
    if (is_long) text += "? ";
    write_flow(name, "");
    text.append(is_long ? after_long_key : "").append(":");
  }

  void write_text(std::string_view value) {
    const auto needs_no_escape = [](char c) {
      return c >= ' ' && c <= '~' && c != '"' && c != '\\';
    };
    if (!value.empty() && value[0] >= 'A' && std::ranges::all_of(value, is_plain_character) &&
        !is_keyword(value)) {
      text += value;
    } else if (std::ranges::all_of(value, needs_no_escape)) {
      text.append("\"").append(value).append("\"");
    } else {
      YAML::Emitter quoted;
      quoted << YAML::DoubleQuoted << std::string(value);
      text += quoted.c_str();
    }
  }
};

class LayoutReader {
 public:
  explicit LayoutReader(std::string_view text) : rest_(text) {
    json_.reserve(text.size() + text.size() / 4);
  }

  std::string read_document() {
    while (rest_.starts_with('#')) {
      expect(!contains(rest_.substr(0, rest_.find('\n')), "\r"));
      rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size() - 1) + 1);
    }
    read_map(0);
    expect(rest_.empty());
    return std::move(json_);
  }

 private:
  static constexpr size_t kDeepest = 16;
  static constexpr size_t kMostKeys = 100;

  static void expect(bool holds) {
    if (!holds) throw FieldError("", "the YAML is laid out otherwise");
  }

  bool skip(std::string_view start) {
    const bool found = rest_.starts_with(start);
    if (found) rest_.remove_prefix(start.size());
    return found;
  }

  bool skip_indent(size_t indent) {
    const bool found = rest_.find_first_not_of(' ') == indent;
    if (found) rest_.remove_prefix(indent);
    return found;
  }

  void read_block(size_t indent) {
    expect(indent < kDeepest * kIndent);
    if (!rest_.starts_with("- ")) return read_map(indent);
    json_ += '[';
    do {
      expect(skip("- "));
      const bool is_map = rest_.substr(scalar_length()).starts_with(':');
      is_map ? read_map(indent + kIndent) : read_line();
      json_ += ',';
    } while (skip_indent(indent));
    json_.back() = ']';
  }

  void read_map(size_t indent) {
    std::vector<std::string_view> keys;
    json_ += '{';
    do {
      read_key(keys);
      if (skip(" ")) {
        read_line();
      } else {
        expect(skip("\n") && skip_indent(indent + kIndent));
        read_block(indent + kIndent);
      }
      json_ += ',';
    } while (skip_indent(indent));
    json_.back() = '}';
  }

  void read_line() {
    read_flow(0);
    expect(skip("\n"));
  }

  void read_flow(size_t depth) {
    const bool is_map = skip("{");
    if (!is_map && !skip("[")) return void(read_scalar());
    expect(depth < kDeepest);
    std::vector<std::string_view> keys;
    json_ += is_map ? '{' : '[';
    for (bool first = true; !skip(is_map ? "}" : "]"); first = false) {
      expect(first || skip(", "));
      if (!first) json_ += ',';
      if (is_map) read_key(keys);
      expect(!is_map || skip(" "));
      read_flow(depth + 1);
    }
    json_ += is_map ? '}' : ']';
  }

  void read_key(std::vector<std::string_view>& keys) {
    const std::string_view key = read_scalar();
    expect(skip(":") && keys.size() < kMostKeys && std::ranges::count(keys, key) == 0);
    keys.push_back(key);
    json_ += ':';
  }

  /// Returns the scalar without its quotes. The escapes that are taken mean the same in JSON.
  std::string_view read_scalar() {
    std::string_view scalar = rest_.substr(0, scalar_length());
    expect(!scalar.empty() && scalar != "-" && scalar != "null" && scalar != "Null" &&
           scalar != "NULL");
    rest_.remove_prefix(scalar.size());
    if (scalar[0] == '"') scalar = scalar.substr(1, scalar.size() - 2);
    json_.append("\"").append(scalar).append("\"");
    return scalar;
  }

  [[nodiscard]] size_t scalar_length() const {
    if (!rest_.starts_with('"'))
      return static_cast<size_t>(std::ranges::find_if_not(rest_, is_plain_character) -
                                 rest_.begin());
    for (size_t i = 1; i + 1 < rest_.size(); ++i) {
      if (rest_[i] == '"') return i + 1;
      if (rest_[i] != '\\') continue;
      ++i;
      expect(contains(R"(\"nt)", rest_.substr(i, 1)));
    }
    return 0;
  }

  std::string_view rest_;
  std::string json_;
};

}  // namespace

std::string yaml_text(const Json& tree) {
  LayoutWriter writer;
  writer.write(tree, "", 0);
  return std::move(writer.text);
}

std::string json_of_yaml_text(std::string_view text) {
  return LayoutReader(text).read_document();
}

}  // namespace kernelgate
