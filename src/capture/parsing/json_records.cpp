#include "capture/parsing/json_records.h"

#include "capture/parsing/json_scanner.h"
#include "util/error.h"
#include "util/parsing/numbers.h"
#include "util/text.h"
#include "util/unicode.h"

namespace kernelgate {
namespace {

bool starts_number(char c) {
  return c == '-' || (c >= '0' && c <= '9');
}

/// PyTorch does not escape the quotes in the names of Python frames.
void read_string(JsonScanner& scanner, JsonField* field) {
  const std::string_view text = scanner.string(field != nullptr);
  if (field) field->add(text);
  const char next = scanner.peek();
  if (next == ',' || next == '}' || next == ']' || next == '"' || next == '\0') return;
  std::string whole = scanner.rest_of_string(field ? field->last() : "");
  if (field) field->last() = std::move(whole);
}

}  // namespace

JsonRecords* JsonRecords::member(std::string_view key) const {
  for (const auto& [name, node] : members_) {
    if (name.size() == key.size() && name[0] == key[0] && name == key) return node.get();
  }
  return nullptr;
}

JsonRecords& JsonRecords::records(std::string_view path) {
  if (path.starts_with('.')) path.remove_prefix(1);
  if (path.empty()) return *this;
  if (path.starts_with("[]")) {
    if (!items_) items_ = std::make_unique<JsonRecords>();
    return items_->records(path.substr(2));
  }
  const std::string_view key = path.substr(0, path.find_first_of(".["));
  if (member(key) == nullptr) members_.emplace_back(key, std::make_unique<JsonRecords>());
  return member(key)->records(path.substr(key.size()));
}

void JsonRecords::read_members(JsonScanner& scanner, JsonRecords* node, size_t depth) {
  JsonRecords* member = nullptr;
  bool after_number = false;
  for (bool more = !scanner.take('}'); more; more = scanner.goes_on('}')) {
    // PyTorch writes some numbers in the process's locale. A comma in one could also group digits.
    if (after_number && starts_number(scanner.peek())) {
      if (member != nullptr)
        throw Error(
            "a number has a comma in it, as some locales write it; record with LC_NUMERIC=C");
      scanner.word();
      continue;
    }
    const std::string_view key = scanner.string(node != nullptr);
    member = node ? node->member(key) : nullptr;
    scanner.expect(':');
    after_number = starts_number(scanner.peek());
    read_value(scanner, member, depth + 1);
  }
}

void JsonRecords::read_value(JsonScanner& scanner, JsonRecords* node, size_t depth) {
  constexpr size_t kDeepest = 64;
  if (depth > kDeepest) throw Error("nested more than {} levels deep", kDeepest);
  JsonField* const field = node ? node->field_ : nullptr;
  if (scanner.take('{')) {
    read_members(scanner, node, depth);
  } else if (scanner.take('[')) {
    for (bool more = !scanner.take(']'); more; more = scanner.goes_on(']'))
      read_value(scanner, node ? node->items_.get() : nullptr, depth + 1);
  } else if (scanner.peek() == '"') {
    read_string(scanner, field);
  } else if (const std::string_view word = scanner.word(); field && word != "null") {
    field->add(word == "true" ? "1" : word == "false" ? "0" : word);
  }
  if (node == nullptr || !node->handler_) return;
  node->handler_();
  for (JsonField& own : node->fields_) own.clear();
}

std::vector<std::string> JsonField::texts() const {
  return {values_.begin(), values_.begin() + static_cast<ptrdiff_t>(count_)};
}

std::optional<uint64_t> JsonField::optional_integer(size_t index) const {
  return index < count_ ? parse_unsigned(values_[index]) : std::nullopt;
}

std::optional<uint32_t> JsonField::optional_count(size_t index) const {
  const auto value = optional_integer(index);
  if (value > UINT32_MAX) throw Error("{} is too large", path_);
  return value;
}

uint64_t JsonField::integer() const {
  const auto value = optional_integer();
  if (!value)
    throw Error("{} is '{}', not a whole number from 0 to 2^64-1", path_, shorten(text(), 40));
  return *value;
}

void JsonField::add(std::string_view value) {
  constexpr size_t kMostValues = 1'000'000;
  if (count_ == kMostValues) throw Error("{} has more than {} values", path_, kMostValues);
  if (count_ == values_.size()) values_.emplace_back();
  values_[count_++] = value;
}

const JsonField* JsonRecords::field(std::string_view path) {
  JsonRecords& leaf = records(path);
  if (leaf.field_ == nullptr) leaf.field_ = &fields_.emplace_back(std::string(path));
  return leaf.field_;
}

void JsonRecords::read(const fs::path& path, size_t block_bytes) {
  JsonScanner scanner(path, block_bytes);
  try {
    do {
      if (!contains("{[", std::string(1, scanner.peek()))) scanner.refuse("an object or an array");
      read_value(scanner, this, 0);
    } while (!scanner.at_end());
  } catch (const Error& error) {
    if (std::string_view(error.what()).starts_with(path.string())) throw;
    throw Error("{}:{}: at byte {}: {}", path.string(), scanner.line(), scanner.offset(),
                error.what());
  }
}

}  // namespace kernelgate
