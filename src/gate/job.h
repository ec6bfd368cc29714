#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "gate/check/base_definition.h"
#include "model/run.h"

namespace kernelgate {

/// What is to be measured, where, and by which rules.
struct Job {
  std::vector<Workload> workloads;
  std::optional<Workload> control;
  Policy policy;
  StringMap vars;
  Origin origin;
  uint32_t seed = 0;
};

/// What is known of the workloads from before the change. All keys are the workloads' present ids.
struct Precedents {
  Baselines baselines;
  /// The baselines as the base has them, where that is known. A baseline that the change edits
  /// accepts a slowdown.
  std::optional<Baselines> earlier_baselines;
  /// The workloads whose baselines are not known to be of the base commit's code.
  std::set<std::string> outdated;
  std::set<std::string> added;          ///< The workloads that the base's suite lacks.
  std::set<std::string> in_base_suite;  ///< The workloads that a base, if asked for, should run.
  std::map<std::string, BaseDefinition> base_definitions;  ///< Of the workloads that were edited.

  /// Null unless the change edits the workload.
  [[nodiscard]] const BaseDefinition* base_definition_of(const std::string& id) const {
    return base_definitions.contains(id) ? &base_definitions.at(id) : nullptr;
  }
};

/// When a workload runs beside the base although its baseline would let it pass.
struct Pairing {
  bool base_is_named = false;  ///< The command line names the base.
  bool always = false;
  std::set<std::string> forced;  ///< The workloads that are paired even without `always`.
  int least_rounds = 0;
};

struct CheckJob : Job {
  Precedents precedents;
  Pairing pairing;
  /// How many checks make up one verdict, as shards or the steps of a bisection do.
  double checks_in_verdict = 1;

  /// This check's share of the policy's false-alarm rate.
  [[nodiscard]] double false_alarm_rate() const {
    return policy.false_alarm_rate / checks_in_verdict;
  }
};

}  // namespace kernelgate
