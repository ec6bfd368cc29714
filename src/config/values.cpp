#include <algorithm>
#include <array>

#include "config/sections.h"
#include "util/error.h"
#include "util/parsing/regex.h"
#include "util/text.h"

namespace kernelgate {
namespace {

constexpr std::array kBuiltInNames{"root", "side", "scratch"};

}  // namespace

Scope Scope::with(StringMap params) const {
  params.insert(values_.begin(), values_.end());
  return Scope(std::move(params));
}

Scope Scope::with_name(const std::string& name) const {
  return Scope(StringMap{{name, "{" + name + "}"}}).with(values_);
}

std::string Scope::text(const Yaml& node) const {
  for (const std::string& name : placeholders(node.text())) {
    if (values_.contains(name) || std::ranges::count(kBuiltInNames, name) > 0) continue;
    std::vector<std::string> known(kBuiltInNames.begin(), kBuiltInNames.end());
    for (const auto& [other, value] : values_) known.push_back(other);
    node.fail(
        fmt::format("unknown placeholder {{{0}}}; {1} (for the text itself write {{{{{0}}}}})",
                    name, spelling_hint(name, known)));
  }
  if (node.text().find('\0') != std::string::npos) node.fail("the value has a NUL character");
  return node.text();
}

std::vector<std::string> Scope::texts(const Yaml& node) const {
  std::vector<std::string> result;
  for (const Yaml& item : node.items()) result.push_back(text(item));
  return result;
}

std::string Scope::expanded(const Yaml& node) const {
  return expand(text(node), values_);
}

Command Scope::command(const Yaml& node) const {
  Command command = node.is_list() ? Command{texts(node), false} : Command{{text(node)}, true};
  if (command.empty() || trim(command.words[0]).empty()) node.fail("the command is empty");
  return command;
}

void Scope::add_env(StringMap& env, const Yaml* node) const {
  for (const Yaml& entry : entries_of(node)) {
    if (entry.key().empty() || contains(entry.key(), "="))
      entry.fail("not a name for an environment variable");
    env[entry.key()] = text(entry);
  }
}

size_t Scope::bytes() const {
  size_t total = 0;
  for (const auto& [name, value] : values_)
    total += sizeof(std::string) + name.size() + value.size();
  return total;
}

std::span<const Yaml> entries_of(const Yaml* node) {
  return node == nullptr ? std::span<const Yaml>() : node->entries();
}

std::span<const Yaml> items_of(const Yaml* node) {
  return node == nullptr ? std::span<const Yaml>() : node->items();
}

void check_variable_name(const Yaml& entry) {
  if (std::ranges::find(kBuiltInNames, entry.key()) != kBuiltInNames.end())
    entry.fail("kernelgate sets this placeholder itself; choose another name");
  if (placeholders("{" + entry.key() + "}") != std::vector{entry.key()}) {
    entry.fail("a variable's name is letters, digits, '_' and '-', starting with a letter");
  }
}

double positive_seconds(const Yaml& node) {
  if (node.seconds() <= 0) node.fail("must be above zero");
  return node.seconds();
}

std::string pattern_of(const Yaml& node, int groups) {
  const std::string& pattern = node.text();
  int found = 0;
  try {
    found = Regex(pattern).groups();
  } catch (const Error& error) {
    node.fail(error.what());
  }
  if (pattern.empty()) node.fail("the pattern is empty");
  if (found < groups)
    node.fail(fmt::format("'{}' needs a group around the number, as in 'Rate: (\\S+)'", pattern));
  return pattern;
}

}  // namespace kernelgate
