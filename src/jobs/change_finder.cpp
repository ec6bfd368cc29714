#include "jobs/change_finder.h"

#include "history/alarms.h"
#include "runner/git/repository.h"
#include "util/parsing/dates.h"
#include "util/text.h"

namespace kernelgate {
namespace {

constexpr int64_t kRetiredAfter = 30 * kSecondsPerDay;

/// The history keeps only the id, in which matrix values follow the name.
Identity identity_of(const WorkloadKey& workload) {
  return {workload.id, contains(workload.id, "=")
                           ? workload.id.substr(0, workload.id.rfind('/', workload.id.find('=')))
                           : workload.id};
}

Pin find_pin(const std::string& text, const std::map<std::string, int64_t>& measured) {
  const auto repository = Repository::at(fs::current_path());
  const auto commit = repository ? repository->resolve(text) : std::nullopt;
  for (const auto& ancestor : commit ? repository->ancestry(*commit) : std::vector<std::string>{}) {
    if (measured.contains(ancestor)) return {ancestor, measured.at(ancestor)};
  }
  const auto found = measured.lower_bound(text);
  if (found != measured.end() && found->first.starts_with(text))
    return {found->first, found->second};
  if (const auto date = parse_iso_date(text)) return {"(a date)", *date + kSecondsPerDay - 1};
  throw Error("--pin {}: not a date, a measured commit, or a ref with a measured ancestor", text);
}

}  // namespace

ChangeFinder::ChangeFinder(const ChangeFinderOptions& options)
    : history_(options.database),
      policy_(options.suite.policy()),
      workloads_(history_.workloads()) {
  const SuiteOptions& suite = options.suite;
  if (workloads_.empty())
    throw Error("{} has no runs; add some with `history add`", options.database);
  std::erase_if(workloads_, [&](const WorkloadKey& workload) {
    return workload.target != suite.target.value_or(workload.target) ||
           (!suite.filter.globs.empty() && !matches_any(suite.filter.globs, identity_of(workload)));
  });
  if (workloads_.empty())
    throw Error("{} has no workload '{}' on the target '{}'", options.database,
                suite.filter.globs.empty() ? "*" : join(suite.filter.globs, "' or '"),
                suite.target.value_or("*"));
  const auto measured = history_.commits();
  for (const auto& [commit, date] : measured) latest_ = std::max(latest_, date);
  if (options.pin) settings_.pin = find_pin(*options.pin, measured);
  settings_.new_from = options.new_since;
}

const std::vector<Change>& ChangeFinder::control_steps(const std::string& target) {
  const auto [steps, is_new] = control_steps_.try_emplace(target);
  const auto control = is_new ? history_.find(target, std::string(kControlId)) : std::nullopt;
  if (!control) return steps->second;
  const Timeline timeline = history_.timeline(*control);
  if (!timeline.series.empty())
    steps->second = trend_of(timeline, timeline.series.front(), Rules(), {}).changes;
  return steps->second;
}

WorkloadPage ChangeFinder::study(const WorkloadKey& workload) {
  WorkloadPage page{history_.timeline(workload)};
  const Timeline& timeline = page.timeline;
  const auto details = [&](const HistoryPoint& point) {
    return history_.baseline(workload, point);
  };
  Identity identity = identity_of(workload);
  if (const HistoryPoint* point = latest_with_details(timeline)) {
    const Baseline latest = details(*point).value_or(Baseline{});
    std::tie(identity.gate, page.tags) = std::pair(latest.gate, latest.tags);
  }

  const Rules rules(policy_, identity, workload.target);
  recount_kernel_time(page.timeline, rules, details);
  TrendSettings settings = settings_;
  int64_t last = 0;
  for (const HistoryPoint& point : timeline.points) last = std::max(last, point.date);
  // The changes of a workload that is no longer measured would otherwise stay new for ever.
  if (!settings.new_from && last > latest_ - kSecondsPerDay) settings.new_from = last;

  const auto [known, is_new] = latest_runs_.try_emplace(workload.target);
  if (is_new) known->second = history_.latest_run(workload.target);
  const auto& [latest_run, latest_commit] = known->second;
  // An imported history ends where kernelgate's own runs begin, which is no silence.
  const LatestRuns latest{latest_run, latest_commit,
                          workload.target == kImportedTarget ? latest_run.date : latest_};
  // A workload that was retired long ago has no incidents that anyone could still mend.
  const bool is_retired = latest_run.date - last > kRetiredAfter;
  const auto explain = [&](Change& change) {
    change.accepted = accepted_reason(change, timeline);
    add_moved_kernels(change, timeline, rules, details);
    add_control_steps(change, timeline, control_steps(workload.target));
    const bool is_worse = is_setback(change, identity, rules);
    change.matters = is_worse && !change.undone && change.accepted.empty();
    if (is_worse && !is_retired) page.setbacks.push_back(change);
  };
  for (const Series& series : timeline.series) {
    Trend& trend = page.trends.emplace_back(trend_of(timeline, series, rules, settings));
    std::ranges::for_each(trend.changes, explain);
    if (trend.unconfirmed) explain(*trend.unconfirmed);
  }
  auto trouble = present_trouble(timeline, latest);
  if (!trouble || latest.anywhere - last > kRetiredAfter) return page;
  trouble->is_first_seen = trouble->range_points[0] != trouble->range_points[1] &&
                           trouble->date >= settings.new_from.value_or(INT64_MAX);
  page.newly_fails =
      identity.gate && trouble->is_first_seen && trouble->kind != ChangeKind::Silence;
  if (is_setback(*trouble, identity, Rules())) page.setbacks.push_back(*trouble);
  return page;
}

std::vector<Change> ChangeFinder::all_setbacks() {
  std::vector<Change> setbacks;
  for (const WorkloadKey& workload : workloads_)
    std::ranges::move(study(workload).setbacks, std::back_inserter(setbacks));
  return setbacks;
}

void add_commits(std::vector<Incident>& incidents) {
  constexpr size_t kMostIncidents = 50;
  constexpr size_t kMostCommits = 10;
  const auto repository = Repository::at(fs::current_path());
  for (Incident& incident :
       std::span(incidents).first(std::min(incidents.size(), kMostIncidents))) {
    if (!repository || incident.state != IncidentState::Open ||
        incident.kind == ChangeKind::Silence)
      continue;
    const auto from = repository->resolve(incident.range[0]);
    const auto to = from ? repository->resolve(incident.range[1]) : std::nullopt;
    if (!from || !to) continue;
    const auto commits = repository->commits_between(*from, *to);
    incident.commit_count = commits.size();
    for (size_t i = 0; i < std::min(commits.size(), kMostCommits); ++i)
      incident.commits.push_back({commits[i], repository->show(commits[i], "%s")});
  }
}

void sort_changes(std::vector<Change>& changes) {
  std::ranges::stable_sort(changes, std::greater(), &Change::date);
}

}  // namespace kernelgate
