#pragma once

// Whole jobs of 42 workloads on a simulated runner, through the gate's own code. Every second job
// holds one workload that is really slower: by 6%, or by 15% in one kernel.

#include <cstdint>

#include "model/report.h"
#include "worlds.h"

namespace kernelgate {

struct Score {
  int jobs = 0;
  int false_reds = 0;  ///< Jobs in which an innocent workload is red.
  int regressions = 0;
  int caught = 0;  ///< Red, and with kernels, with the right one first.
  int waved_through = 0;
  int inconclusive = 0;   ///< Among the jobs with no regression,
  double executions = 0;  ///< as is this.
  double culprit_executions = 0;

  [[nodiscard]] int clean_jobs() const { return jobs - regressions; }
  [[nodiscard]] double executions_per_workload() const;
};

Score score_gate(const World& world, Witness witness, int jobs, uint32_t seed);

/// One execution against one stored execution, red beyond 5%.
Score score_five_percent_rule(const World& world, int jobs, uint32_t seed);

}  // namespace kernelgate
