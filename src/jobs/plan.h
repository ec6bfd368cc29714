#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config/select.h"
#include "model/run.h"
#include "util/io/files.h"

namespace kernelgate {

/// The options that choose a suite, its workloads and a target.
struct SuiteOptions {
  std::optional<std::string> config;
  WorkloadFilter filter;
  std::optional<std::string> target;
  std::vector<std::string> settings;
  std::string baselines = "baselines";
  std::optional<Profiler> profiler;  ///< In place of every workload's own.

  [[nodiscard]] fs::path config_path() const { return config.value_or("kernelgate.yaml"); }
  /// Whether a suite was named, or lies in the usual place.
  [[nodiscard]] bool has_suite() const { return config || fs::exists(config_path()); }
  /// The suite's rules, or the defaults if there is no suite.
  [[nodiscard]] Policy policy() const;
};

/// What a command is to work on.
struct Plan {
  Suite suite;
  Target target;
  std::vector<Workload> workloads;
  std::optional<size_t> only_gpu;  ///< The GPU of a part that runs side by side with others.

  /// The workloads, followed by the control if there is one.
  [[nodiscard]] std::vector<Workload> with_control() const;
};

/// Samples don't say which kernels a region holds, so rules for regions must be known when the
/// samples are taken.
void set_region_rules(std::vector<Workload>& workloads, const Policy& policy, const Target& target);

Plan make_plan(Suite suite, const SuiteOptions& options);
Plan load_plan(const SuiteOptions& options);

}  // namespace kernelgate
