#include "jobs/compare_run.h"

#include "analysis/profiles.h"
#include "analysis/soundness.h"
#include "capture/read.h"
#include "capture/results/results.h"
#include "gate/compare/compare.h"
#include "gate/rules.h"
#include "store/baselines.h"
#include "store/documents.h"
#include "util/io/input.h"
#include "util/text.h"

namespace kernelgate {
namespace {

/// One side as the user gave it. Captures name no workload, so they wait for the other side.
struct Inputs {
  Results results;
  std::vector<fs::path> captures;
  size_t processes = 0;     ///< The most processes in one capture.
  bool spread_out = false;  ///< A capture's processes look like several executions.
};

Inputs read_side(const std::vector<std::string>& paths, const WorkloadFilter& filter) {
  Inputs side;
  for (const fs::path path : paths) {
    auto baselines = files_under(path);
    std::erase_if(baselines, [&](const fs::path& file) {
      return (file != path && file.extension() != ".yaml") || !is_baseline(file);
    });
    for (const fs::path& file : baselines) {
      const Baseline baseline = parse_baseline(text_on_disk(file).value_or(""), file);
      side.results.origin = baseline.origin;
      if (!side.results.baselines.emplace(baseline.id, baseline).second)
        throw Error("{}: a second baseline of {}; name the folder of one target", file.string(),
                    baseline.id);
    }
    if (const fs::path run = fs::is_directory(path) ? path / "run.json" : path; is_document(run)) {
      side.results.add(read_run(run));
    } else if (baselines.empty()) {
      side.captures.push_back(path);
    }
  }
  Results& results = side.results;
  const std::array absent{side.captures.empty(), results.workloads.empty(),
                          results.baselines.empty()};
  if (std::ranges::count(absent, false) > 1)
    throw Error("one side mixes captures, runs and baselines; give one kind");
  const auto unwanted = [&](const Identity& workload) {
    return workload.id == kControlId ||
           (!filter.globs.empty() && !matches_any(filter.globs, workload));
  };
  std::erase_if(results.workloads, unwanted);
  std::erase_if(results.baselines, [&](const auto& entry) { return unwanted(entry.second); });
  return side;
}

/// The workload that captures are of: the other side's, or a workload named after the new capture.
Identity identity_for_captures(const Inputs& base, const Inputs& now,
                               const WorkloadFilter& filter) {
  if (!base.captures.empty() && !now.captures.empty()) {
    const std::string name = filter.globs.empty()
                                 ? fs::weakly_canonical(now.captures.front()).filename().string()
                                 : filter.globs.front();
    return {name, name};
  }
  const Results& stored = (base.captures.empty() ? base : now).results;
  if (stored.workloads.size() + stored.baselines.size() != 1)
    throw Error("a capture is of one workload; choose it with --only");
  Identity identity = stored.workloads.empty() ? Identity(stored.baselines.begin()->second)
                                               : Identity(stored.workloads.front());
  identity.metrics.clear();
  return identity;
}

void add_captures(Inputs& side, const Identity& identity, const SummaryOptions& how,
                  const CompareOptions& options, std::vector<std::string>& notes) {
  const bool window_is_chosen = options.window.window || options.window.skip;
  if (side.captures.empty()) return;
  side.results.from_captures = true;
  WorkloadRun& run = side.results.workloads.emplace_back(WorkloadRun{identity});
  for (const fs::path& capture : side.captures) {
    if (!options.rows.empty()) {
      add_rows(run.samples.emplace_back(),
               required_rows({read_whole_text(capture, kLargestResults), capture}, options.rows));
      continue;
    }
    const Trace trace = read_capture(capture);
    const Soundness soundness = check_soundness(trace, how.window);
    const Trace* believed = believable_part(run.samples.emplace_back(), trace, soundness);
    if (believed != nullptr) add_profiles(run.samples.back(), *believed, how);
    add_rows(run.samples.back(), trace.rows);
    side.processes = std::max(side.processes, trace.processes.size());
    side.spread_out = side.spread_out || trace.several_executions;
    for (const auto& note : trace.notes)
      notes.push_back(fmt::format("{}: {}.", capture.string(), note));
    if (believed != nullptr && window_is_chosen && how.window.kind != Window::Kind::All &&
        !run.samples.back().windowed)
      notes.push_back(
          fmt::format("{}: the window '{}' was not found.", capture.string(), how.window.text()));
    if (std::ranges::count(side.captures, capture) > 1 &&
        &capture == &*std::ranges::find(side.captures, capture))
      notes.push_back(
          fmt::format("{} is given more than once, which adds no evidence.", capture.string()));
  }
}

}  // namespace

Report run_compare(const CompareOptions& options) {
  const Policy policy = options.suite.policy();
  Inputs base = read_side(options.base, options.suite.filter);
  Inputs now = read_side(options.now, options.suite.filter);
  Origin& origin = now.results.origin;
  origin.target = options.suite.target.value_or(origin.target.empty() ? base.results.origin.target
                                                                      : origin.target);

  std::vector notes{fmt::format("Old is `{}`, and new is `{}`.", join(options.base, "`, `"),
                                join(options.now, "`, `"))};
  if (!base.captures.empty() || !now.captures.empty()) {
    Identity identity = identity_for_captures(base, now, options.suite.filter);
    SummaryOptions how = Workload().summary;
    how.window = identity.recorded_window().value_or(how.window);
    how = Rules(policy, identity, origin.target).with_regions(how);
    for (Inputs* side : {&base, &now})
      add_captures(*side, identity, options.window.applied_to(how), options, notes);
    if (base.processes != now.processes && (base.spread_out || now.spread_out))
      now.results.differences.push_back({Difference::Kind::SeveralExecutions});
    for (const WorkloadRun& run : now.results.workloads) {
      if (run.samples.empty() || run.samples[0].devices.empty()) continue;
      if (origin.gpu == Device{}) origin.gpu = run.samples[0].devices[0];
      if (origin.target.empty()) origin.target = origin.gpu.arch;
    }
  }
  Report report = compare(base.results, now.results, policy);
  if (report.workloads.empty()) throw Error("neither side has such a workload");
  report.notes.insert(report.notes.end(), notes.begin(), notes.end());
  return report;
}

}  // namespace kernelgate
