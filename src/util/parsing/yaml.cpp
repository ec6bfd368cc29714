#include "util/parsing/yaml.h"

#include <yaml-cpp/yaml.h>

#include <yaml-cpp/eventhandler.h>
#include <algorithm>
#include <limits>
#include <sstream>
#include <utility>

#include "util/error.h"
#include "util/io/leftovers.h"
#include "util/parsing/numbers.h"
#include "util/parsing/regex.h"
#include "util/text.h"

namespace kernelgate {
namespace {

std::string syntax_advice(const std::string& text, size_t line_index) {
  std::istringstream lines(text);
  std::string line;
  for (size_t i = 0; i <= line_index && lines; ++i) std::getline(lines, line.erase());
  if (contains(line, "\t")) return "; YAML is indented with spaces, and this line has a tab";
  if (contains(line, "\\")) return "; put a pattern with backslashes in single quotes";
  if (contains(line, "{") || contains(line, "*")) {
    return "; quote a value that holds a {placeholder} or starts with *";
  }
  return "; check the indentation of this line and the one above";
}

/// Where a document should start, yaml-cpp takes a stray comma for an endless run of empty
/// documents.
class ProgressCheck : public YAML::EventHandler {
  using Mark = const YAML::Mark&;
  using Text = const std::string&;

  void OnDocumentStart(Mark mark) override {
    if (std::exchange(position_, mark.pos) == mark.pos)
      throw YAML::ParserException(mark, "unexpected character");
  }
  void OnDocumentEnd() override {}
  void OnNull(Mark, YAML::anchor_t) override {}
  void OnAlias(Mark, YAML::anchor_t) override {}
  void OnScalar(Mark, Text, YAML::anchor_t, Text) override {}
  void OnSequenceStart(Mark, Text, YAML::anchor_t, YAML::EmitterStyle::value) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(Mark, Text, YAML::anchor_t, YAML::EmitterStyle::value) override {}
  void OnMapEnd() override {}

  int position_ = -1;
};

}  // namespace

class Yaml::Builder {
 public:
  Builder(const std::string& file, size_t most_bytes)
      : file_(std::make_shared<std::string>(file)), most_bytes_(most_bytes) {}

  Yaml build(const YAML::Node& node, const std::string& key, int line, int depth) {
    Yaml value;
    value.file_ = file_;
    value.key_ = key;
    value.line_ = line;
    bytes_ += sizeof(Yaml) + key.size() + node.Scalar().size();
    if (depth > kDeepest || bytes_ > most_bytes_) {
      value.fail("nested too deeply, or its aliases expand too far");
    }
    if (node.IsScalar()) {
      value.kind_ = Kind::Scalar;
      value.text_ = node.Scalar();
    } else if (node.IsSequence()) {
      value.kind_ = Kind::List;
      for (const auto& item : node) {
        value.children_.push_back(build(item, key, item.Mark().line + 1, depth + 1));
      }
    } else if (node.IsMap()) {
      value.kind_ = Kind::Map;
      add_entries(value, node, depth);
    }
    return value;
  }

 private:
  static constexpr int kDeepest = 32;

  void add_entries(Yaml& map, const YAML::Node& node, int depth) {
    std::vector<Yaml> merged;
    std::map<std::string, int> lines;
    for (const auto& entry : node) {
      Yaml child =
          build(entry.second, entry.first.Scalar(), entry.first.Mark().line + 1, depth + 1);
      const auto [first, is_new] = lines.emplace(child.key_, child.line_);
      if (!is_new) child.fail(fmt::format("repeated key, first given on line {}", first->second));
      if (child.key_ != "<<" || entry.first.Tag() == "!") {  // "!" marks a quoted key.
        map.children_.push_back(std::move(child));
      } else {
        merged = child.is_list() ? child.children_ : std::vector{child};
      }
    }
    for (const Yaml& source : merged) {
      for (const Yaml& entry : source.entries()) {
        if (lines.emplace(entry.key_, entry.line_).second) map.children_.push_back(entry);
      }
    }
  }

  std::shared_ptr<const std::string> file_;
  size_t most_bytes_;
  size_t bytes_ = 0;
};

Yaml Yaml::parse(const std::string& text, const std::string& file, size_t most_bytes) {
  refuse_git_leftovers(file, text);
  // The parser takes some tab-indented lines for something else instead of refusing them.
  static const Regex kTabIndent(R"(^\t[\t\r ]*[^\t\r\n ])");
  if (const auto line = kTabIndent.find(text)) {
    throw Error("{}:{}: the line is indented with a tab; YAML needs spaces", file,
                std::count(text.data(), line->data(), '\n') + 1);
  }
  try {
    std::istringstream stream(text);
    ProgressCheck check;
    for (YAML::Parser parser(stream); parser.HandleNextDocument(check);) {
    }
    auto documents = YAML::LoadAll(text);
    std::erase_if(documents, [](const YAML::Node& document) { return document.IsNull(); });
    if (documents.size() > 1) {
      throw Error("{}:{}: a second YAML document starts here; remove the '---'", file,
                  documents[1].Mark().line + 1);
    }
    return Builder(file, most_bytes)
        .build(documents.empty() ? YAML::Node() : documents[0], "", 1, 0);
  } catch (const YAML::Exception& error) {
    throw Error("{}:{}: not valid YAML: {}{}", file, error.mark.line + 1, error.msg,
                syntax_advice(text, static_cast<size_t>(error.mark.line)));
  }
}

const std::string& Yaml::text() const {
  if (is_map() && children_.size() == 1 && children_[0].is_null()) {
    fail(fmt::format("YAML reads {{{0}}} as a mapping; write \"{{{0}}}\"", children_[0].key_));
  }
  if (kind_ != Kind::Scalar) fail(is_null() ? "the value is missing" : "expected a single value");
  return text_;
}

size_t Yaml::bytes() const {
  size_t total = sizeof(std::string) + key_.size() + text_.size();
  for (const Yaml& child : children_) total += child.bytes();
  return total;
}

bool Yaml::boolean() const {
  bool value = false;
  if (!YAML::convert<bool>::decode(YAML::Node(text()), value)) {
    fail(fmt::format("'{}' is neither true nor false", text_));
  }
  return value;
}

int Yaml::integer(int minimum) const {
  const auto value = parse_unsigned(text());
  if (!value || *value > std::numeric_limits<int>::max() || static_cast<int>(*value) < minimum) {
    fail(fmt::format("'{}' is not a whole number of at least {}", text_, minimum));
  }
  return static_cast<int>(*value);
}

double Yaml::percent() const {
  const auto value = parse_percent(text());
  if (value && *value >= 0) return *value;
  if (const auto bare = parse_number(text_); bare && *bare >= 0) {
    fail(fmt::format("'{0}' is ambiguous; write {0}% or {1:g}%", text_, *bare * 100));
  }
  fail(fmt::format("'{}' is not a percentage such as 3%", text_));
}

double Yaml::seconds() const {
  const auto value = parse_duration(text());
  if (!value)
    fail(fmt::format("'{}' is not a duration with a unit, such as 90s, 30m or 1h", text_));
  return *value;
}

std::vector<std::string> Yaml::texts() const {
  if (kind_ == Kind::Scalar) return {text_};
  std::vector<std::string> result;
  for (const Yaml& item : items()) result.push_back(item.text());
  return result;
}

const std::vector<Yaml>& Yaml::items() const {
  if (!is_list() && !is_null()) fail("expected a list");
  return children_;
}

const std::vector<Yaml>& Yaml::entries() const {
  if (kind_ == Kind::Scalar) fail(fmt::format("expected keys and values, not '{}'", text_));
  if (is_list()) fail("expected keys and values, not a list");
  return children_;
}

const Yaml* Yaml::find(std::string_view key) const {
  const auto found = std::ranges::find(entries(), key, &Yaml::key_);
  return found == children_.end() ? nullptr : &*found;
}

const Yaml& Yaml::at(std::string_view key) const {
  const Yaml* value = find(key);
  if (value == nullptr) fail(fmt::format("the key '{}' is missing", key));
  return *value;
}

void Yaml::allow_keys(const std::vector<std::string>& keys) const {
  for (const Yaml& entry : entries()) {
    if (std::ranges::find(keys, entry.key_) == keys.end()) {
      throw Error("{}:{}: unknown key '{}'; {}", *file_, entry.line_, entry.key_,
                  spelling_hint(entry.key_, keys));
    }
  }
}

void Yaml::fail(std::string_view cause) const {
  throw Error("{}:{}: {}{}{}", *file_, line_, key_, key_.empty() ? "" : ": ", cause);
}

void Yaml::fail_unknown(std::string_view what, std::string_view word,
                        const std::vector<std::string>& choices) const {
  fail(fmt::format("unknown {} '{}'; {}", what, word, spelling_hint(word, choices)));
}

}  // namespace kernelgate
