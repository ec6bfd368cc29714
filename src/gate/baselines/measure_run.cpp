#include "gate/baselines/measure_run.h"

#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <random>

#include "gate/check/attempt.h"
#include "gate/decide/quantity.h"
#include "gate/disturbance.h"
#include "gate/kernels/kernel_time.h"
#include "gate/kernels/phase_matching.h"
#include "stats/descriptive.h"
#include "stats/estimate.h"
#include "util/parsing/numbers.h"
#include "util/text.h"

namespace kernelgate {
namespace {

/// A tolerance holds when it is at least this many times the noise.
constexpr double kTolerancePerNoise = 2;

/// The profiles of one kind, or none unless every profiled execution has that kind.
Profiles profiles_of(const WorkloadRun& run, std::optional<Profile> Sample::*kind) {
  const Profiles profiles = profiles_in(run.samples, kind);
  return profiles.size() < profiles_in(run.samples, &Sample::whole).size() ? Profiles{} : profiles;
}

/// Whether more executions would add little: the level is known to a sixth of the tolerance.
bool is_settled(std::span<const double> costs, double limit) {
  if (costs.empty()) return true;
  const Cluster cluster = fastest_cluster(costs, cluster_reach(limit));
  const auto kept = static_cast<double>(cluster.kept);
  const Estimate mean{0, cluster.deviation / std::sqrt(kept), kept - 1};
  return kept >= kFewestRecorded && mean.margin(kIntervalRisk) <= limit / 6;
}

bool is_settled(const WorkloadRun& run, Purpose purpose, const Workload& workload,
                const Rules& rules) {
  const auto metrics = metrics_of(run, run.samples);
  if (purpose == timing_purposes(workload).front() && !metrics.empty()) {
    return std::ranges::all_of(metrics, [&](const Metric& metric) {
      const Tolerance tolerance = rules.for_metric(metric.name);
      return is_settled(metric_costs(metric, run.samples),
                        tolerance.ignore ? INFINITY : log_limit(tolerance.slowdown, metric.better));
    });
  }
  const Profiles windows = profiles_of(run, &Sample::windowed);
  return is_settled(
      kernel_time_costs(windows.empty() ? profiles_of(run, &Sample::whole) : windows, rules),
      kernel_time_limit(rules));
}

std::optional<Tally> if_any_failed(Tally tally) {
  if (tally.failed == 0) return std::nullopt;
  tally.last.cause = cause_of(tally.last);
  return tally;
}

/// An execution with an unsound capture, if no execution has a sound one.
const Sample* lasting_unsoundness(const WorkloadRun& run) {
  const auto unsound = std::ranges::find_if(run.samples, &Sample::unsound);
  return unsound != run.samples.end() && profiles_in(run.samples, &Sample::whole).empty()
             ? &*unsound
             : nullptr;
}

/// Adds the metric's value and noise under the profiler, if enough executions show them.
void add_profiled(Baseline& baseline, const Metric& metric, std::span<const Sample> samples,
                  const Rules& rules) {
  std::vector<double> costs;
  for (const Sample& sample : samples) {
    if (sample.profiled_metrics.contains(metric.name))
      costs.push_back(cost_of(sample.profiled_metrics.at(metric.name), metric.better));
  }
  if (costs.size() < kFewestForCluster) return;
  const Cluster cluster =
      undisturbed(costs, log_limit(rules.for_metric(metric.name).slowdown, metric.better));
  baseline.typical.profiled_metrics[metric.name] = value_of(cluster.mean, metric.better);
  baseline.profiled_noise[metric.name] = cluster.deviation;
}

struct Schedule {
  const Workload* workload;
  Purpose purpose;
  WorkloadRun* run;
};

}  // namespace

Run measure_run(const Job& job, const RunLength& length, const Execute& execute) {
  std::vector<Workload> workloads = job.workloads;
  if (job.control) workloads.push_back(*job.control);
  Run run{job.origin};
  run.workloads.reserve(workloads.size());
  std::vector<Schedule> open;
  for (const Workload& workload : workloads) {
    WorkloadRun& recorded = run.workloads.emplace_back(WorkloadRun{workload});
    recorded.renamed_from = workload.renamed_from;
    for (const Purpose purpose : timing_purposes(workload))
      open.push_back({&workload, purpose, &recorded});
  }

  Attempts attempts(execute, job.policy.budget.retries);
  std::mt19937 random(job.seed);
  for (int round = 0; round < length.executions.value_or(kMostRecorded) && !open.empty(); ++round) {
    std::vector<Schedule> next;
    for (const Schedule& schedule : open) {
      // The rate still gates if only the profiled executions fail.
      const auto failure = lasting_failure(*schedule.run);
      if (failure && (!failure->profiled || schedule.purpose == Purpose::Kernels)) continue;
      const Attempt attempt =
          attempts.make({schedule.workload, Side::New, schedule.purpose,
                         schedule.workload->prepare.empty()
                             ? 0
                             : std::min(round, length.preparations.value_or(INT_MAX) - 1)});
      if (attempts.interrupted()) break;
      auto& samples = schedule.run->samples;
      samples.insert(samples.end(), attempt.retried.begin(), attempt.retried.end());
      samples.push_back(attempt.sample);
      const Rules rules(job.policy, *schedule.workload, job.origin.target);
      if (length.executions ||
          !is_settled(*schedule.run, schedule.purpose, *schedule.workload, rules))
        next.push_back(schedule);
    }
    open = std::move(next);
    std::shuffle(open.begin(), open.end(), random);
  }
  for (size_t i = 0; i < workloads.size(); ++i) {
    if (!workloads[i].accuracy) continue;
    const auto [retried, sample] =
        attempts.make({&workloads[i], Side::New, Purpose::Accuracy, Request::kAsPrepared});
    if (attempts.interrupted()) break;
    Tally& tally = run.workloads[i].accuracy_tally.emplace();
    for (const Sample& failure : retried) tally.add(failure);
    tally.add(run.workloads[i].accuracy.emplace(sample));
  }
  run.complete = !attempts.interrupted();
  std::erase_if(run.workloads,
                [](const WorkloadRun& workload) { return workload.samples.empty(); });
  return run;
}

std::optional<Sample> obstacle_to_baseline(const WorkloadRun& run) {
  if (run.samples.empty()) return Sample{Outcome::Unavailable, "the run has no execution of it"};
  const bool timed_apart = !std::ranges::all_of(run.samples, &Sample::profiled);
  for (const auto& failure : {lasting_failure(run), run.accuracy}) {
    if (failure && (failure->outcome == Outcome::Unavailable ||
                    failure->suspect == Suspect::Setup || (failure->profiled && timed_apart)))
      return failure;
  }
  const Sample* unsound = lasting_unsoundness(run);
  if (unsound != nullptr && metrics_of(run, run.samples).empty())
    return Sample{Outcome::Unavailable, "its capture is unsound: " + unsound->flaws.front().text};
  return std::nullopt;
}

Baseline baseline_of(const WorkloadRun& run, const Origin& origin, const Rules& rules) {
  Baseline baseline{run, origin};
  if (run.accuracy) baseline.accuracy = run.accuracy->outcome;
  baseline.accuracy_failures = if_any_failed(accuracy_tally(run));
  Sample& typical = baseline.typical;
  if (const auto failure = lasting_failure(run)) {
    typical = {failure->outcome, failure->message};
    typical.cause = cause_of(*failure);
    typical.suspect = failure->suspect;
    baseline.timing_failures = Tally(typical);
    return baseline;
  }
  Tally timing;
  for (const Sample& sample : run.samples) timing.add(sample);
  baseline.timing_failures = if_any_failed(timing);

  const auto count = [&](size_t kept, size_t all) {
    if (baseline.executions > 0) return;
    baseline.executions = static_cast<int>(kept);
    baseline.disturbed = static_cast<int>(all - kept);
  };
  baseline.metrics = metrics_of(run, run.samples);
  for (const Metric& metric : baseline.metrics) {
    const auto costs = metric_costs(metric, run.samples);
    if (costs.empty()) continue;
    const Cluster cluster =
        undisturbed(costs, log_limit(rules.for_metric(metric.name).slowdown, metric.better));
    typical.metrics[metric.name] = value_of(cluster.mean, metric.better);
    baseline.metric_noise[metric.name] = cluster.deviation;
    count(cluster.kept, cluster.count);
    add_profiled(baseline, metric, run.samples, rules);
  }
  for (const auto kind : {&Sample::windowed, &Sample::whole}) {
    const Profiles profiles = profiles_of(run, kind);
    if (profiles.empty()) continue;
    const Profiles kept = undisturbed(profiles, rules);
    typical.*kind = average(kept, rules);
    count(kept.size(), profiles.size());
  }
  for (const std::string_view name : {kHostMemory, kGpuMemory}) {
    if (const auto costs = memory_costs(name, run.samples); !costs.empty())
      typical.memory[std::string(name)] = std::round(std::exp(median(costs)));
  }
  typical.phases = average_phases(run.samples, rules);
  if (const Sample* unsound = lasting_unsoundness(run)) typical.flaws = unsound->flaws;
  std::vector<double> seconds;
  for (const Sample& sample : run.samples) {
    if (!sample.ok() || sample.estimated) continue;
    seconds.push_back(sample.seconds);
    if (!sample.rows.empty()) typical.losses = sample.losses;
    if (!sample.devices.empty()) typical.devices = sample.devices;
    if (!sample.code.empty()) typical.code = sample.code;
    if (sample.machine) typical.machine = {.performance_level = sample.machine->performance_level};
  }
  if (!seconds.empty()) typical.seconds = median(seconds);
  return baseline;
}

std::vector<std::string> baseline_warnings(const Baseline& baseline, const Rules& rules) {
  const Sample& typical = baseline.typical;
  if (!typical.ok()) return {"recorded as a known failure: " + typical.message};
  std::vector<std::string> warnings;
  if (baseline.accuracy.value_or(Outcome::Ok) != Outcome::Ok)
    warnings.emplace_back("its accuracy check fails, which is recorded as a known failure");
  for (const auto& tally : {baseline.timing_failures, baseline.accuracy_failures}) {
    if (tally && tally->sometimes_failed())
      warnings.push_back(fmt::format("recorded as flaky, because {} of {} executions failed: {}",
                                     tally->failed, tally->executions(), tally->last.message));
  }
  if (typical.unsound())
    warnings.push_back("recorded without kernels, because its capture is unsound: " +
                       typical.flaws.front().text);
  for (const auto& [row, loss] : typical.losses)
    warnings.push_back(fmt::format("{} has no result: {}", row, loss.reason));
  if (baseline.executions < static_cast<int>(kFewestForCluster)) {
    warnings.push_back(
        fmt::format("rests on {}, too few to tell whether one was disturbed; the next refresh on a "
                    "runner replaces it",
                    count_of(static_cast<size_t>(baseline.executions), "execution")));
  } else if (too_disturbed(baseline.disturbed, baseline.disturbed + baseline.executions)) {
    warnings.push_back(fmt::format("{} of {} executions were disturbed; is the machine shared?",
                                   baseline.disturbed, baseline.disturbed + baseline.executions));
  }
  auto noises = baseline.metric_noise;
  if (const auto& profile = typical.measured()) noises[std::string(kKernelTime)] = profile->noise;
  for (const auto& [name, noise] : noises) {
    const Tolerance tolerance = rules.for_metric(name);
    if (tolerance.ignore || tolerance.automatic || baseline.id == kControlId ||
        kTolerancePerNoise * noise <= tolerance.slowdown)
      continue;
    warnings.push_back(
        fmt::format("{} is too noisy for its tolerance of {}: it varies by {}. A tolerance of {} "
                    "would hold, or a smaller one beside a base build",
                    name, format_percent(tolerance.slowdown), format_percent(noise),
                    format_percent(std::ceil(100 * kTolerancePerNoise * noise) / 100)));
  }
  constexpr size_t kMostWarnings = 6;
  if (warnings.size() > kMostWarnings + 1) {
    warnings[kMostWarnings] = fmt::format("{} more rows are too noisy or have no result",
                                          warnings.size() - kMostWarnings);
    warnings.resize(kMostWarnings + 1);
  }
  return warnings;
}

}  // namespace kernelgate
