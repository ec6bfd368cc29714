#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/suite.h"

namespace kernelgate {

/// What the rules allow one metric, kernel or region.
struct Tolerance {
  double slowdown = 0;
  double impact = 0;  ///< A slowdown also has to cost this share of all kernel time.
  bool ignore = false;
  std::vector<Growth> no_more;
  std::string rule = "default";  ///< Where the last setting came from.
  bool automatic = false;        ///< `slowdown` is only the floor, and noise may widen it.
  double accepted =
      0;  ///< The share of the workload's speed that the change may lose all the same.
  bool has_no_limits = false;  ///< A rule says `no_more: []`, which also lets scratch grow in code.

  /// The rise in log cost that is allowed, with what is accepted.
  [[nodiscard]] double limit(Better better) const;
};

/// What is known of renamed kernels before their names and times are weighed.
struct Renames {
  std::vector<RenameRule> rules;
  StringMap same_code;  ///< The base's name of each kernel whose machine code shows it.
};

/// The rules that hold for one workload on one target.
class Rules {
 public:
  /// The default tolerances.
  Rules() = default;
  Rules(const Policy& policy, const Identity& workload, const std::string& target);

  [[nodiscard]] Tolerance for_metric(const std::string& name) const;
  /// For a figure that is ignored unless a rule names exactly it, and that no other rule touches.
  [[nodiscard]] Tolerance for_request(std::string_view name) const;
  [[nodiscard]] bool asks_for(std::string_view name) const { return !for_request(name).ignore; }
  /// The length of an iteration follows the rules for kernel time, unless a rule names it.
  [[nodiscard]] Tolerance for_iteration_time() const;
  [[nodiscard]] Tolerance for_kernel(const std::string& name) const;
  /// Nothing unless a rule selects the region, because regions gate only on request.
  [[nodiscard]] std::optional<Tolerance> for_region(const std::string& name) const;
  /// The options, with the globs of the regions that are ignored and of the regions that gate.
  [[nodiscard]] SummaryOptions with_regions(SummaryOptions options) const;
  [[nodiscard]] bool ignores_some_kernel() const;
  [[nodiscard]] bool skips_iterations() const { return skips_iterations_; }
  [[nodiscard]] const Renames& renames() const { return renames_; }
  [[nodiscard]] Rules with_same_code(StringMap old_names) const;
  /// The latest trailer that names the workload.
  [[nodiscard]] const std::optional<Acceptance>& acceptance() const { return acceptance_; }

 private:
  [[nodiscard]] Tolerance usual(double slowdown, double impact = 0) const;

  std::optional<Acceptance> acceptance_;
  std::vector<ToleranceRule> rules_;
  Renames renames_;
  bool skips_iterations_ = false;
  bool has_results_ = false;  ///< A benchmark names the metrics, and not the suite.
};

/// A note for each rule that selects none of the suite's workloads or targets, as after a rename.
std::vector<std::string> idle_rules(const Suite& suite);

/// The rise in log cost that a tolerance allows: a rate may fall by that share, and a time
/// may rise by that share.
double log_limit(double tolerance, Better better);
/// The inverse of `log_limit`.
double slowdown_of(double limit, Better better);

}  // namespace kernelgate
