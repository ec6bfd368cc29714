#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/command.h"
#include "util/parsing/yaml.h"

namespace kernelgate {

/// Reads values that may hold placeholders, refusing any that are not defined at that place.
class Scope {
 public:
  explicit Scope(StringMap vars) : values_(std::move(vars)) {}

  /// This scope with a matrix cell's parameters too.
  [[nodiscard]] Scope with(const StringMap& params) const;

  /// And with a placeholder whose value is only known later.
  [[nodiscard]] Scope with_name(const std::string& name) const;

  /// The text as written.
  [[nodiscard]] std::string text(const Yaml& node) const;
  [[nodiscard]] std::vector<std::string> texts(const Yaml& node) const;
  /// The text with variables and parameters filled in.
  [[nodiscard]] std::string expanded(const Yaml& node) const;
  /// A list of arguments, or a string for `sh -c`.
  [[nodiscard]] Command command(const Yaml& node) const;
  void add_env(StringMap& env, const Yaml* node) const;

 private:
  StringMap values_;
};

/// The entries or items of a value that may be absent.
std::span<const Yaml> entries_of(const Yaml* node);
std::span<const Yaml> items_of(const Yaml* node);

/// Refuses a key that could not be used as a `{placeholder}`.
void check_variable_name(const Yaml& entry);

double positive_seconds(const Yaml& node);

/// A valid RE2 pattern with at least that many groups.
std::string pattern_of(const Yaml& node, int groups);

}  // namespace kernelgate
