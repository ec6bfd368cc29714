#include "cli/remembered.h"

#include <unordered_map>

#include "history/trend.h"
#include "util/text.h"

namespace kernelgate {
namespace {

/// From the base, by commit.
using Distances = std::unordered_map<std::string, size_t>;

std::optional<WorkloadKey> tracked(const History& history, const Workload& workload,
                                   const std::string& target) {
  // A pull request's own runs may already be there under the new id.
  for (const auto& id : workload.renamed_from) {
    auto earlier = history.find(target, id);
    if (earlier && !history.timeline(*earlier).points.empty()) return earlier;
  }
  return history.find(target, workload.id);
}

std::string distance_note(const std::map<size_t, std::string>& commits_by_distance, bool by_git) {
  const auto& [nearest, commit] = *commits_by_distance.begin();
  const size_t farthest = commits_by_distance.rbegin()->first;
  if (!by_git) return "Baselines are the history's latest runs, since there is no commit to go by.";
  return fmt::format(
      "Baselines are from the history: `{}`, {}{}.", commit.substr(0, 7),
      nearest == 0 ? "the base commit" : count_of(nearest, "commit") + " before the base",
      farthest == nearest ? ""
                          : fmt::format(", and for some workloads up to {} before it",
                                        count_of(farthest, "commit")));
}

/// The nearest commit first, and of its runs the latest. With no distances, any commit will do.
std::vector<const HistoryPoint*> usable_points(const Timeline& timeline, const Distances& distances,
                                               const std::set<int64_t>& unsound) {
  std::vector<const HistoryPoint*> usable;
  for (const HistoryPoint& point : timeline.points) {
    if (point.has_details && !point.disturbed && !point.dirty && !unsound.contains(point.run) &&
        (distances.empty() || distances.contains(point.commit)))
      usable.push_back(&point);
  }
  std::ranges::reverse(usable);
  if (!distances.empty())
    std::ranges::stable_sort(
        usable, {}, [&](const HistoryPoint* point) { return distances.at(point->commit); });
  return usable;
}

HistoryBaselines baselines_since(int64_t since, const History& history,
                                 const std::vector<std::string>& commits,
                                 const std::vector<Workload>& workloads, const std::string& target,
                                 const Policy& policy) {
  Distances distances;
  for (const auto& commit : commits) distances.emplace(commit, distances.size());
  std::set<int64_t> shaken;  // Runs in which the control was off.
  if (const auto control = history.find(target, std::string(kControlId)))
    shaken = spiking_runs(history.timeline(*control, since), Rules().for_metric("").slowdown, true);

  HistoryBaselines found;
  std::map<size_t, std::string> used;
  for (const Workload& workload : workloads) {
    const auto row = tracked(history, workload, target);
    const Timeline timeline = row ? history.timeline(*row, since) : Timeline{};
    const std::string metric = timeline.series.empty() ? "" : timeline.series.front().metric.name;
    const double tolerance = Rules(policy, workload, target).for_metric(metric).slowdown;
    auto unsound = spiking_runs(timeline, tolerance, false);
    unsound.insert(shaken.begin(), shaken.end());
    const auto usable = usable_points(timeline, distances, unsound);
    if (usable.empty()) continue;
    // A crash has no figures to compare with, should the change mend it.
    auto best = std::ranges::find(usable, Outcome::Ok, &HistoryPoint::outcome);
    if (best == usable.end()) best = usable.begin();
    auto baseline = history.baseline(*row, **best);
    if (!baseline) continue;
    baseline->fails_since = usable.front()->outcome == Outcome::Error;
    if (spiking_runs(timeline, tolerance, true).contains((*best)->run))
      found.force_pairing.insert(workload.id);
    for (const Series& series : timeline.series) {
      if (const auto noise = day_to_day_noise(timeline, series))
        baseline->daily_noise.emplace(series.metric.name, *noise);
    }
    used[commits.empty() ? 0 : distances.at((*best)->commit)] = (*best)->commit;
    found.baselines[workload.id] = std::move(*baseline);
  }
  found.note =
      used.empty()
          ? fmt::format(
                "The history has no undisturbed run on {} of the base or an ancestor, with "
                "nothing uncommitted. In a shallow clone, fetch more (fetch-depth: 0).",
                target)
          : distance_note(used, !commits.empty());
  if (!found.force_pairing.empty()) {
    found.note += fmt::format(
        " For {}, that run is far from those before it, and no later one bears it out. Only a base "
        "build can tell whether it was disturbed.",
        found.force_pairing.size() == 1 ? "`" + *found.force_pairing.begin() + "`"
                                        : count_of(found.force_pairing.size(), "workload"));
  }
  return found;
}

}  // namespace

HistoryBaselines baselines_from_history(const History& history,
                                        const std::vector<std::string>& commits,
                                        const std::vector<Workload>& workloads,
                                        const std::string& target, const Policy& policy) {
  constexpr int kRecentRuns = 120;
  HistoryBaselines recent = baselines_since(history.start_of_latest(target, kRecentRuns), history,
                                            commits, workloads, target, policy);
  const auto is_settled = [&](const Workload& workload) {
    return recent.baselines.contains(workload.id) || !tracked(history, workload, target);
  };
  return std::ranges::all_of(workloads, is_settled)
             ? recent
             : baselines_since(INT64_MIN, history, commits, workloads, target, policy);
}

}  // namespace kernelgate
