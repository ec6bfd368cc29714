#pragma once

// The readers of a suite's parts, which only config/ calls.

#include <span>

#include "model/suite.h"
#include "util/parsing/yaml.h"

namespace kernelgate {

/// Reads values that may hold placeholders, and refuses a placeholder that is not defined at that
/// place.
class Scope {
 public:
  explicit Scope(StringMap vars) : values_(std::move(vars)) {}

  /// A copy of this scope that also has a matrix cell's parameters.
  [[nodiscard]] Scope with(StringMap params) const;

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
  /// About the memory that a copy of this scope takes.
  [[nodiscard]] size_t bytes() const;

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

/// A suite's entry, which takes the keys that it lacks from the defaults.
struct WorkloadKeys {
  const Yaml& entry;
  const Yaml* defaults;

  /// Null if the key is absent, or if a null in the entry turns its default off.
  [[nodiscard]] const Yaml* find(std::string_view key) const;
};

/// The limits on a suite with its matrices expanded. They hold for all of its workloads together.
inline constexpr size_t kMostWorkloads = 50'000;
inline constexpr size_t kMostExpandedBytes = size_t{64} << 20U;

/// One combination of a matrix's values, in the order of the matrix's keys.
using MatrixCell = std::vector<std::pair<std::string, std::string>>;

/// All combinations of a workload's `matrix`, minus `exclude`, plus `include`. A workload without a
/// matrix has one empty cell.
std::vector<MatrixCell> read_matrix(const Yaml& workload);

/// A workload's id, such as "name/batch=1/precision=fp16".
std::string cell_id(const std::string& name, const MatrixCell& cell);

/// Reads the keys that say what is taken from a workload's output.
void read_metric_keys(Workload& workload, const WorkloadKeys& keys, const Scope& scope);

Server read_server(const Yaml& node, const Scope& scope);

/// Reads a launcher: either its command, or a map with the command under `command`.
Launcher read_launcher(const Yaml& node, const Scope& scope, bool has_server);

/// Reads `tolerances`, `renames`, `false_alarm_rate`, `budget` and `accept` from the top of a
/// suite.
Policy read_policy(const Yaml& root, const std::string& file);

/// One workload for each matrix cell of each entry.
std::vector<Workload> read_workloads(const Yaml* entries, const Yaml* defaults, const Scope& scope);

/// Has the secrets in a suite's variables, settings and commands masked from now on.
void hide_secrets_of(const Suite& suite);

/// The control takes nothing from `defaults`, whose settings point at the code under test.
Workload read_control(const Yaml& node, const Scope& scope);

}  // namespace kernelgate
