#include "analysis/soundness.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/marked_steps.h"
#include "analysis/overruns.h"
#include "model/kernel_name.h"
#include "util/parsing/numbers.h"
#include "util/text.h"
#include "util/unicode.h"

namespace kernelgate {
namespace {

/// All that the checks found in one process.
struct ProcessFlaws {
  const Losses& losses;
  MarkedSteps steps;
  std::vector<Overrun> overruns;
};

template <typename Count>
size_t sum_over(const std::vector<ProcessFlaws>& processes, Count count) {
  size_t sum = 0;
  for (const ProcessFlaws& process : processes) sum += count(process);
  return sum;
}

std::vector<Flaw> lost_records(const std::vector<ProcessFlaws>& processes) {
  std::vector<Flaw> flaws;
  const auto add = [&](Flaw::Kind kind, auto count, const std::string& what,
                       std::string_view cause) {
    if (const size_t found = sum_over(processes, count); found > 0)
      flaws.push_back({kind, fmt::format("kernels are missing: {} {}; {}", found, what, cause)});
  };
  int64_t wait_ns = 0;
  for (const ProcessFlaws& process : processes)
    wait_ns = std::max(wait_ns, process.losses.launches.idle_wait_ns);
  add(
      Flaw::Kind::LostLaunches, [](auto& each) { return each.losses.launches.unrecorded.size(); },
      fmt::format("of {} launches left no kernel record",
                  sum_over(processes, [](auto& each) { return each.losses.launches.all.size(); })),
      "the profiler probably started late, stopped early or ran out of buffer");
  add(
      Flaw::Kind::PartialGraphs,
      [](auto& each) { return each.losses.launches.partial_graphs.size(); },
      "of the graph replays held only a fraction of the graph's kernels" +
          (wait_ns == 0 ? ""
                        : fmt::format(", and the host waited {} with nothing recorded on the GPU",
                                      format_ns(static_cast<double>(wait_ns)))),
      "the profiler probably cannot trace whole graphs, so try another one or turn graphs off");
  add(
      Flaw::Kind::ZeroTimestamps, [](auto& each) { return each.losses.untimed.size(); },
      "of the dispatches had a timestamp or a duration of zero",
      "the profiler probably got no times from the GPU");
  add(
      Flaw::Kind::MissingIds, [](auto& each) { return each.losses.missing_ids; },
      "of the dispatch ids had no record",
      "the profiler probably dropped records, or the file was trimmed");
  add(
      Flaw::Kind::EmptySteps, [](auto& each) { return each.steps.empty_steps(); },
      "of the marked steps held no kernel",
      "the profiler probably was not recording, unless the GPU had nothing to do");
  return flaws;
}

std::optional<Flaw> overrun_flaw(const Trace& trace, const std::vector<ProcessFlaws>& processes) {
  const size_t count = sum_over(processes, [](auto& each) { return each.overruns.size(); });
  for (size_t p = 0; p < processes.size(); ++p) {
    if (processes[p].overruns.empty()) continue;
    const Overrun& first = processes[p].overruns.front();
    const Dispatch& dispatch = trace.processes[p].dispatches[first.dispatch];
    return Flaw{
        Flaw::Kind::Overrun,
        fmt::format("a duration of {} overruns later kernels of its own stream, with {} where {} "
                    "is usual{}; the profiler probably took a wrong end time",
                    shorten(kernel_stem(trace.names[trace.variants[dispatch.variant].name]), 60),
                    format_ns(static_cast<double>(dispatch.time.length())),
                    format_ns(static_cast<double>(first.likely_ns)),
                    count > 1 ? fmt::format(", and so do {} more", count - 1) : ""),
        true};
  }
  return std::nullopt;
}

/// The steps to leave out of every process, or nothing if the rest would not stand for the whole.
std::optional<std::set<size_t>> steps_to_drop(const std::vector<ProcessFlaws>& processes,
                                              const Window& window) {
  std::set<size_t> dropped;
  // Totals, unlike iterations, get smaller by what is left out.
  if (window.kind != Window::Kind::Steady && window.kind != Window::Kind::Region) {
    const auto is_whole = [](const ProcessFlaws& each) { return each.steps.lost_nothing(); };
    return std::ranges::all_of(processes, is_whole) ? std::optional(dropped) : std::nullopt;
  }
  size_t steps = 0;
  for (const ProcessFlaws& process : processes) {
    if (!process.steps.rest_stands_for_all(window.kind != Window::Kind::Region))
      return std::nullopt;
    dropped.merge(process.steps.unsound());
    steps = std::max(steps, process.steps.size());
  }
  if (!dropped.empty() && dropped.size() + static_cast<size_t>(window.skip) >= steps)
    return std::nullopt;
  return dropped;
}

Trace mended_trace(Trace trace, const std::vector<ProcessFlaws>& processes,
                   const std::set<size_t>& dropped) {
  // All ranks move alike, so that their collectives still end together.
  const auto gpu_shifts = std::ranges::max_element(processes, {}, [](const ProcessFlaws& each) {
                            return each.steps.size();
                          })->steps.gpu_shifts(dropped);
  for (size_t p = 0; p < processes.size(); ++p) {
    ProcessTrace& process = trace.processes[p];
    for (const auto& [index, likely_ns] : processes[p].overruns)
      process.dispatches[index].time.end = process.dispatches[index].time.start + likely_ns;
    if (!dropped.empty() || !processes[p].losses.untimed.empty())
      process = processes[p].steps.without(process, dropped, gpu_shifts);
  }
  return trace;
}

}  // namespace

Soundness check_soundness(const Trace& trace, const Window& window) {
  const auto losses = find_losses(trace);
  const auto& glob = window.kind == Window::Kind::Region ? window.name : trace.iteration_ranges;
  std::vector<ProcessFlaws> processes;
  for (size_t p = 0; p < losses.size(); ++p) {
    const ProcessTrace& process = trace.processes[p];
    processes.push_back({losses[p],
                         {trace, process, losses[p], glob, static_cast<size_t>(window.skip)},
                         find_overruns(trace, process)});
  }
  Soundness soundness{lost_records(processes)};
  auto& flaws = soundness.flaws;
  const auto dropped = steps_to_drop(processes, window);
  for (Flaw& flaw : flaws) flaw.left_out = dropped.has_value();
  if (const auto overrun = overrun_flaw(trace, processes)) flaws.push_back(*overrun);
  flaws.insert(flaws.end(), trace.flaws.begin(), trace.flaws.end());
  if (dropped && !flaws.empty() && trace.flaws.empty())
    soundness.mended.emplace(mended_trace(trace, processes, *dropped));
  return soundness;
}

const Trace* believable_part(Sample& sample, const Trace& trace, const Soundness& soundness) {
  sample.flaws = soundness.flaws;
  sample.static_lds_only = trace.static_lds_only;
  if (sample.unsound()) return nullptr;
  return soundness.mended ? &*soundness.mended : &trace;
}

}  // namespace kernelgate
