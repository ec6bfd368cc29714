#include "history/baseline_choice.h"

#include <algorithm>

#include "gate/baselines/gate_changes.h"
#include "history/trend.h"

namespace kernelgate {

std::optional<BaselineChoice> choose_baseline(const Timeline& timeline, const Distances& distances,
                                              double tolerance, std::set<int64_t> unsound) {
  unsound.merge(spiking_runs(timeline, tolerance, false));
  std::vector<const HistoryPoint*> usable;
  for (const HistoryPoint& point : timeline.points) {
    if (point.has_details && !point.disturbed && !point.dirty && !unsound.contains(point.run) &&
        (distances.empty() || distances.contains(point.commit)))
      usable.push_back(&point);
  }
  if (usable.empty()) return std::nullopt;
  std::ranges::reverse(usable);
  if (!distances.empty())
    std::ranges::stable_sort(
        usable, {}, [&](const HistoryPoint* point) { return distances.at(point->commit); });
  // A crash has no figures to compare with, should the change mend it.
  const auto worked = std::ranges::find(usable, Outcome::Ok, &HistoryPoint::outcome);
  const HistoryPoint* best = worked == usable.end() ? usable.front() : *worked;
  return BaselineChoice{
      .point = best,
      .crash = usable.front()->outcome == Outcome::Error ? usable.front() : nullptr,
      .doubtful = spiking_runs(timeline, tolerance, true).contains(best->run)};
}

void prefer_history(Precedents& precedents, const Baselines& from_history) {
  auto& earlier_files = precedents.earlier_baselines;
  for (const auto& [id, baseline] : from_history) {
    const Baseline* file = find_baseline(precedents.baselines, id);
    const Baseline* earlier = earlier_files ? find_baseline(*earlier_files, id) : file;
    const bool edited = file != nullptr && id != kControlId &&
                        (earlier == nullptr || !same_figures(*earlier, *file));
    if (!edited) precedents.baselines[id] = baseline;
    if (earlier_files) (*earlier_files)[id] = baseline;
  }
}

}  // namespace kernelgate
