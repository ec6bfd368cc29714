#include "jobs/history_baselines.h"

#include "history/baseline_choice.h"
#include "history/trend.h"
#include "util/text.h"

namespace kernelgate {
namespace {

std::optional<WorkloadKey> find_workload(const History& history, const Workload& workload,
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
                          : fmt::format(", and for some workloads up to {} before the base",
                                        count_of(farthest, "commit")));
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
    const auto key = find_workload(history, workload, target);
    if (!key) continue;
    Timeline timeline = history.timeline(*key, since);
    const Rules rules(policy, workload, target);
    const auto details = [&](const HistoryPoint& point) { return history.baseline(*key, point); };
    recount_kernel_time(timeline, rules, details);
    const std::string metric = timeline.series.empty() ? "" : timeline.series.front().metric.name;
    const auto choice =
        choose_baseline(timeline, distances, rules.for_metric(metric).slowdown, shaken);
    auto baseline = choice ? details(*choice->point) : std::nullopt;
    if (!baseline) continue;
    if (const auto crashed = choice->crash != nullptr ? details(*choice->crash) : std::nullopt)
      baseline->timing_failures = Tally(crashed->typical);
    if (choice->doubtful) found.force_pairing.insert(workload.id);
    for (const Series& series : timeline.series) {
      if (const auto noise = day_to_day_noise(timeline, series))
        baseline->daily_noise.emplace(series.metric.name, *noise);
    }
    used[commits.empty() ? 0 : distances.at(choice->point->commit)] = choice->point->commit;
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
        " For {}, the baseline's run is far from the runs before it, and no later run confirms the "
        "new level. Only a base build can tell whether that run was disturbed.",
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
    return recent.baselines.contains(workload.id) || !find_workload(history, workload, target);
  };
  return std::ranges::all_of(workloads, is_settled)
             ? recent
             : baselines_since(INT64_MIN, history, commits, workloads, target, policy);
}

}  // namespace kernelgate
