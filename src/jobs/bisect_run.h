#pragma once

// Wires a bisection to git, the builds of its commits and the runner.

#include "jobs/job_context.h"
#include "model/bisection.h"

namespace kernelgate {

struct BisectOptions {
  JobOptions job;
  std::string good;
  std::string bad;
  std::optional<std::string> kernel;
  std::optional<std::string> tolerance;
  std::optional<std::string> build;
  std::optional<Sought> sought;
  bool resume = false;

  [[nodiscard]] std::string kernel_glob() const { return "*" + kernel.value_or("") + "*"; }
};

Bisection run_bisect(const BisectOptions& options);

}  // namespace kernelgate
