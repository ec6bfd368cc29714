#include "model/run.h"

namespace kernelgate {

std::optional<Sample> lasting_failure(const WorkloadRun& run) {
  if (run.samples.empty() || run.samples.back().ok()) return std::nullopt;
  return run.samples.back();
}

bool excuses(Outcome before, Outcome now) {
  return before == Outcome::Error || before == now;
}

}  // namespace kernelgate
