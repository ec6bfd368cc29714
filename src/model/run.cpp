#include "model/run.h"

namespace kernelgate {

std::optional<Sample> lasting_failure(const WorkloadRun& run) {
  if (run.samples.empty() || run.samples.back().ok()) return std::nullopt;
  return run.samples.back();
}

const Baseline* find_baseline(const Baselines& baselines, const std::string& id) {
  const auto found = baselines.find(id);
  return found == baselines.end() ? nullptr : &found->second;
}

}  // namespace kernelgate
