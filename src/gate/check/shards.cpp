#include "gate/check/shards.h"

#include <algorithm>
#include <numeric>

#include "stats/descriptive.h"
#include "util/error.h"
#include "util/text.h"

namespace kernelgate {
namespace {

/// A workload with no baseline is taken to last as long as the typical one.
std::vector<double> durations(const std::vector<Workload>& workloads, const Baselines& baselines) {
  std::vector<double> known;
  for (const Workload& workload : workloads) {
    if (baselines.contains(workload.id)) known.push_back(baselines.at(workload.id).typical.seconds);
  }
  const double typical = known.empty() ? 1 : median(known);
  std::vector<double> seconds;
  for (const Workload& workload : workloads) {
    const double each =
        baselines.contains(workload.id) ? baselines.at(workload.id).typical.seconds : typical;
    seconds.push_back(std::max(each, 1.0) *
                      static_cast<double>(screening_purposes(workload).size()));
  }
  return seconds;
}

template <typename Item>
void add_unless_known(std::vector<Item>& known, const std::vector<Item>& more) {
  for (const Item& item : more) {
    if (std::ranges::count(known, item) == 0) known.push_back(item);
  }
}

WorkloadResult missing_row(const std::string& id, const std::string& target, std::string reason) {
  return {.id = id,
          .name = id,
          .target = target,
          .status = Status::Missing,
          .reason = std::move(reason)};
}

/// Adds the rows that the shards of one target still owe.
void add_owed_rows(std::vector<WorkloadResult>& rows, const std::vector<Report>& reports,
                   const std::string& target, std::set<std::pair<std::string, std::string>>& seen) {
  std::set<int> reported;
  std::set<int> counts;
  std::vector<std::string> due;
  for (const Report& report : reports) {
    if (report.origin.target != target || !report.shard) continue;
    reported.insert(report.shard->index);
    counts.insert(report.shard->count);
    due.insert(due.end(), report.shard->elsewhere.begin(), report.shard->elsewhere.end());
  }
  if (counts.size() > 1)
    throw Error("the reports of {} are of {} shards and of {}; merge those of one job", target,
                *counts.begin(), *counts.rbegin());
  std::vector<std::string> lost;
  for (int index = 1; !counts.empty() && index <= *counts.begin(); ++index) {
    if (!reported.contains(index)) lost.push_back(fmt::format("{}/{}", index, *counts.begin()));
  }
  const std::string reason =
      lost.empty() ? "no shard took it; do all runners have the same suite and baselines?"
                   : fmt::format("shard {} never reported", join(lost, " and "));
  const size_t known = rows.size();
  for (const auto& id : due) {
    if (seen.emplace(target, id).second) rows.push_back(missing_row(id, target, reason));
  }
  if (rows.size() == known && !lost.empty())
    rows.push_back(missing_row("(shard " + lost.front() + ")", target, reason));
}

}  // namespace

void keep_shard(std::vector<Workload>& workloads, const Baselines& baselines, Shard& shard) {
  const auto seconds = durations(workloads, baselines);
  std::vector<size_t> longest_first(workloads.size());
  std::iota(longest_first.begin(), longest_first.end(), 0);
  std::ranges::stable_sort(longest_first, std::greater(), [&](size_t i) { return seconds[i]; });
  std::vector<double> loads(static_cast<size_t>(shard.count));
  for (const size_t i : longest_first) {
    const auto lightest = std::ranges::min_element(loads);
    *lightest += seconds[i];
    if (lightest - loads.begin() + 1 != shard.index) shard.elsewhere.push_back(workloads[i].id);
  }
  std::erase_if(workloads, [&](const Workload& workload) {
    return std::ranges::count(shard.elsewhere, workload.id) > 0;
  });
}

Report merge(const std::vector<Report>& reports, const std::vector<std::string>& targets) {
  Report merged;
  std::set<std::pair<std::string, std::string>> seen;
  std::set<std::string> reported_targets;
  std::vector<std::string> commands;
  std::vector<std::string> trailers;
  for (const Report& report : reports) {
    if (reported_targets.empty())
      merged = {.origin = report.origin,
                .pull_request = report.pull_request,
                .head_commit = report.head_commit};
    if (report.origin.commit != merged.origin.commit)
      throw Error("the reports are of different commits, {} and {}", merged.origin.commit,
                  report.origin.commit);
    reported_targets.insert(report.origin.target);
    for (const WorkloadResult& workload : report.workloads) {
      if (!seen.emplace(workload.target, workload.id).second)
        throw Error("{} on {} is in two reports; give each report once", workload.id,
                    workload.target);
      reported_targets.insert(workload.target);
      merged.workloads.push_back(workload);
    }
    std::ranges::copy(report.kernels, std::back_inserter(merged.kernels));
    merged.false_alarm_rate += report.false_alarm_rate;
    merged.baselines_behind = std::max(merged.baselines_behind, report.baselines_behind);
    if (report.cost) (merged.cost = merged.cost.value_or(JobCost{}))->add(*report.cost);
    add_unless_known(merged.notes, report.notes);
    add_unless_known(merged.gate_changes, report.gate_changes);
    if (merged.accept_rule.empty()) merged.accept_rule = report.accept_rule;
    if (!report.accept_label.empty()) merged.accept_label = report.accept_label;
    if (!report.accept_command.empty()) commands.push_back(report.accept_command);
    if (!report.accept_trailer.empty()) add_unless_known(trailers, {report.accept_trailer});
    if (merged.reproduce_command.empty()) merged.reproduce_command = report.reproduce_command;
  }
  for (const auto& target : reported_targets)
    add_owed_rows(merged.workloads, reports, target, seen);
  for (const auto& target : targets) {
    if (reported_targets.insert(target).second)
      merged.workloads.push_back(missing_row("(all)", target, "this target never reported"));
  }
  if (reported_targets.size() > 1)
    merged.origin = {merged.origin.commit, merged.origin.dirty, merged.origin.date};
  if (reported_targets.size() == 1) merged.origin.target = *reported_targets.begin();
  merged.accept_command = join(commands, "\n");
  merged.accept_trailer = join(trailers, "\n");
  merged.verdict = verdict_of(merged.workloads);
  return merged;
}

}  // namespace kernelgate
