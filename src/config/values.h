#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/command.h"
#include "util/parsing/yaml.h"

namespace kernelgate {

/// Reads values that may hold placeholders, and refuses a placeholder that is not defined at that
/// place.
class Scope {
 public:
  explicit Scope(StringMap vars) : values_(std::move(vars)) {}

  /// A copy of this scope that also has a matrix cell's parameters.
  [[nodiscard]] Scope with(const StringMap& params) const;

  /// A copy of this scope that also allows a placeholder whose value is known only at run time.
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

/// Reads a valid RE2 pattern that has at least `groups` groups.
std::string pattern_of(const Yaml& node, int groups);

}  // namespace kernelgate
