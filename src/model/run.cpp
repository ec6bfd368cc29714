#include "model/run.h"

#include <ranges>

namespace kernelgate {

std::optional<Sample> lasting_failure(const WorkloadRun& run) {
  for (const bool profiled : {false, true}) {
    const auto last =
        std::ranges::find(std::views::reverse(run.samples), profiled, &Sample::profiled);
    if (last != run.samples.rend() && !last->ok()) return *last;
  }
  return std::nullopt;
}

Tally accuracy_tally(const WorkloadRun& run) {
  if (!run.accuracy) return {};
  Tally tally = run.accuracy_tally.value_or(Tally(*run.accuracy));
  // A stored tally has no message and no log.
  if (run.accuracy->outcome == tally.last.outcome) tally.last = *run.accuracy;
  if (tally.last.message.empty()) tally.last.message = tally.last.cause;
  return tally;
}

Tally Baseline::tally(Purpose purpose) const {
  if (purpose != Purpose::Accuracy) return timing_failures.value_or(Tally(typical));
  return accuracy_failures.value_or(accuracy ? Tally(Sample{*accuracy}) : Tally{});
}

const Baseline* find_baseline(const Baselines& baselines, const std::string& id) {
  const auto found = baselines.find(id);
  return found == baselines.end() ? nullptr : &found->second;
}

}  // namespace kernelgate
