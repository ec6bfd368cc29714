#include "cli/survey.h"

#include "runner/git/repository.h"
#include "util/parsing/dates.h"
#include "util/parsing/numbers.h"
#include "util/text.h"

namespace kernelgate {
namespace {

constexpr int64_t kSecondsPerDay = int64_t{24} * 60 * 60;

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

void add_database_option(Options& options, std::string& database) {
  options.option("--db FILE", database, "The history");
}

int64_t date_option(const std::string& option, const std::string& text) {
  const auto date = parse_iso_date(text);
  if (!date) throw Error("{} {}: expected a date such as 2026-01-31", option, text);
  return *date;
}

void ChangeFinderOptions::declare(Options& options) {
  add_database_option(options, database);
  options.option("--config FILE", suite.config, "The suite, for its tolerances and renames");
  options.option("--only GLOB", suite.filter.globs, "Only these workloads; can be repeated");
  options.option("--target NAME", suite.target, "Only this target");
  options.option("--pin RELEASE", pin, "Also report drift since this tag, commit or date");
}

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
  if (workloads_.empty()) throw Error("{} has no such workload", options.database);
  const auto measured = history_.commits();
  for (const auto& [commit, date] : measured) latest_ = std::max(latest_, date);
  if (options.pin) settings_.pin = find_pin(*options.pin, measured);
  if (options.new_since) settings_.new_from = date_option("--new-since", *options.new_since);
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
  const Rules rules(policy_, identity_of(workload), workload.target);
  TrendSettings settings = settings_;
  int64_t last = 0;
  for (const HistoryPoint& point : timeline.points) last = std::max(last, point.date);
  // What is no longer measured would otherwise stay new for ever.
  if (!settings.new_from && last > latest_ - kSecondsPerDay) settings.new_from = last;

  for (const Series& series : timeline.series) {
    for (Change& change :
         page.trends.emplace_back(trend_of(timeline, series, rules, settings)).changes) {
      add_moved_kernels(change, timeline, rules, [&](const HistoryPoint& point) {
        return history_.baseline(workload, point);
      });
      for (const Change& control : control_steps(workload.target)) {
        if (workload.id != kControlId && control.change * change.change > 0 &&
            control.date > timeline.points[change.range_points[0]].date &&
            control.date <= timeline.points[change.range_points[1]].date)
          change.environment.push_back("the control " + format_change(control.change));
      }
    }
  }
  return page;
}

bool ChangeFinder::newly_fails(const Timeline& timeline) const {
  const auto works = [](const HistoryPoint& point) {
    return point.outcome == Outcome::Ok && point.accuracy.value_or(Outcome::Ok) == Outcome::Ok;
  };
  const auto worked = std::find_if(timeline.points.rbegin(), timeline.points.rend(), works);
  if (worked == timeline.points.rbegin() || worked == timeline.points.rend()) return false;
  const int64_t since =
      settings_.new_from.value_or(std::max(timeline.points.back().date, latest_ - kSecondsPerDay));
  return worked.base()->date >= since;
}

void sort_changes(std::vector<Change>& changes) {
  std::ranges::stable_sort(changes, std::greater(), &Change::date);
}

}  // namespace kernelgate
