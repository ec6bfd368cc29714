#include "runner/output/sampling.h"

#include "analysis/profiles.h"
#include "analysis/soundness.h"
#include "capture/format.h"
#include "capture/read.h"
#include "capture/results/results.h"
#include "runner/gpu/diagnosis.h"
#include "runner/output/results.h"
#include "util/io/input.h"
#include "util/parsing/numbers.h"
#include "util/text.h"

namespace kernelgate {
namespace {

using Figures = std::map<std::string, MetricReading>;

void expect_results(const fs::path& results) {
  if (!fs::exists(results) || fs::is_empty(results)) {
    throw Error(
        "the command exited with 0, but its results are {}. A likely cause is a filter that "
        "matches no benchmark",
        fs::exists(results) ? "empty" : "not in " + results.filename().string());
  }
}

/// Reads the workload's metrics and counts.
Figures read_figures(const Workload& workload, Purpose purpose, const FinishedCommand& command,
                     const fs::path& results) {
  std::optional<JsonDocument> json;
  if (workload.reads_json()) {
    expect_results(results);
    if (const std::string fault = json.emplace(read_whole_text(results, kLargestResults)).fault();
        !fault.empty())
      throw Error("the results in {}: {}", results.filename().string(), fault);
  }
  const bool profiled = purpose == Purpose::Kernels && workload.profiler == Profiler::Rocprofv3;
  const std::string own = profiled ? without_profiler_lines(command.log) : "";
  Figures figures;
  for (const auto* list : {&workload.metrics, &workload.counts}) {
    for (const Metric& metric : *list) {
      figures[metric.name] = read_metric(metric, profiled ? own : command.log, command.exit, json);
      const double value = figures[metric.name].value;
      if (value <= 0 && (list == &workload.metrics || metric.name == workload.per))
        throw Error("{}: '{}' is not a number above zero", metric.name, value);
    }
  }
  return figures;
}

bool holds(double left, Relation relation, double right) {
  switch (relation) {
    case Relation::Equal:
      return left == right;
    case Relation::Unequal:
      return left != right;
    case Relation::AtMost:
      return left <= right;
    case Relation::AtLeast:
      return left >= right;
    case Relation::Below:
      return left < right;
    case Relation::Above:
      break;
  }
  return left > right;
}

void check_requirements(const Workload& workload, const Figures& figures) {
  for (const auto& [left, relation, right] : workload.requirements) {
    const double a = figures.at(left).value;
    const double b =
        figures.contains(right) ? figures.at(right).value : parse_number(right).value_or(0);
    if (holds(a, relation, b)) continue;
    throw BadResult("it is required that {} {} {}, but {} is {}{}", left, name_of(relation), right,
                    left, a, figures.contains(right) ? fmt::format(" and {} is {}", right, b) : "");
  }
}

size_t active_devices(const Trace& trace) {
  std::vector<bool> active(trace.devices.size());
  for (const ProcessTrace& process : trace.processes) {
    for (const Dispatch& dispatch : process.dispatches)
      active[trace.variants[dispatch.variant].device] = true;
  }
  return static_cast<size_t>(std::ranges::count(active, true));
}

/// The part of a server's trace from the time when the client ran. Nothing if the whole trace
/// counts.
std::optional<Trace> part_during_client(const Workload& workload, const FinishedCommand& client,
                                        const Trace& trace) {
  if (!workload.server || !trace.has_kernels()) return std::nullopt;
  for (const Interval& time : {client.boot_time, client.epoch_time}) {
    if (Trace part = part_of(trace, time); part.has_kernels()) return part;
  }
  // A framework's profiler has a clock of its own, and records only while the client has switched
  // it on.
  if (workload.profiler == Profiler::Files && !workload.server->shared) return std::nullopt;
  throw Error("the server's capture has no kernel from the time when the client ran");
}

void add_kernels(Sample& sample, const Workload& workload, const FinishedCommand& command,
                 const Trace& recorded) {
  // Cutting out the client's time would part launches from their kernels, so the check comes first.
  const Soundness soundness =
      check_soundness(recorded, workload.per.empty() ? workload.summary.window : Window{});
  const Trace* whole = believable_part(sample, recorded, soundness);
  if (whole == nullptr) return;
  const auto part = part_during_client(workload, command, *whole);
  const Trace& trace = part ? *part : *whole;
  const size_t devices = trace.totals.empty() ? active_devices(trace) : trace.processes.size();
  if (trace.has_kernels() && static_cast<int>(devices) < workload.gpus.value_or(0)) {
    throw Error(
        "the capture has kernels of {} of the {} GPUs. A rank was lost, or ended before it wrote "
        "its capture",
        devices, workload.gpus.value_or(0));
  }
  add_profiles(sample, trace, workload.summary);
}

/// MIGraphX's operators serve as kernels if the workload has no profiler, and otherwise as regions.
void add_migraphx_operators(Sample& sample, const Workload& workload, const fs::path& log) {
  const auto is_migraphx = [](const Metric& metric) { return metric.regex == kMigraphxRate; };
  if (std::ranges::none_of(workload.metrics, is_migraphx)) return;
  const Trace report = read_migraphx_log(log);
  if (workload.profiler == Profiler::None) return add_profiles(sample, report, {});
  const auto add_to = [&](Profile& profile) {
    for (const KernelTotals& totals : report.totals) {
      const std::string name = "operator " + report.names[totals.name];
      profile.regions[name] = {name, static_cast<double>(totals.total_ns)};
    }
  };
  if (sample.whole) add_to(*sample.whole);
  if (sample.windowed) add_to(*sample.windowed);
  if (sample.phases) std::ranges::for_each(sample.phases->loops, add_to);
}

/// A workload may print no rate under the profiler, and is then screened without it too.
std::map<std::string, double> metrics_if_readable(const Workload& workload,
                                                  const FinishedCommand& command,
                                                  const fs::path& results) {
  std::map<std::string, double> metrics;
  try {
    const Figures figures = read_figures(workload, Purpose::Kernels, command, results);
    for (const Metric& metric : workload.metrics)
      metrics[metric.name] = figures.at(metric.name).value;
  } catch (const Error&) {
    metrics.clear();
  }
  return metrics;
}

void add_reading(Sample& sample, const Metric& metric, const MetricReading& reading) {
  sample.metrics[metric.name] = reading.value;
  if (!reading.printed_unit.empty())
    sample.rows.push_back({.name = metric.name,
                           .unit = metric.unit,
                           .better = metric.better,
                           .settings = {{kPrintedUnit, reading.printed_unit}}});
  if (reading.matches > 1)
    sample.notes.push_back(
        fmt::format("⚠️ The pattern of {} matches {} times, and only the last match is judged. To "
                    "judge each, use `results` with a `regex`.",
                    metric_subject(metric.name), reading.matches));
}

Rows rows_in(const Workload& workload, const FinishedCommand& command, const fs::path& results) {
  if (workload.results == kWholeOutput)
    return required_rows({without_profiler_lines(command.log), "the output"}, workload.row_format);
  expect_results(results);
  const Format* format = workload.row_format.empty() ? format_of(results) : nullptr;
  if (format != nullptr && format->role == Role::Results) return read_capture(results).rows;
  return required_rows({read_whole_text(results, kLargestResults), results.filename()},
                       workload.row_format);
}

}  // namespace

Trace recorded_trace(const Workload& workload, const fs::path& capture, const RawLog& log) {
  try {
    Trace trace =
        workload.profiler == Profiler::Onednn ? read_onednn_log(log.path()) : read_capture(capture);
    if (!trace.unterminated.empty() && workload.profiler == Profiler::Rocprofv3)
      throw Error("{} ends in the middle of a line", trace.unterminated.front());
    return trace;
  } catch (const NoKernels&) {
    throw Error("the command exited with 0, but no kernels were recorded. Likely causes: {}",
                causes_of_no_kernels(workload.profiler));
  } catch (const Error& error) {
    throw Error("the capture is damaged: {}",
                replace_all(replace_all(error.what(), capture.string() + "/", ""),
                            log.path().string(), log.published().filename().string()));
  }
}

Sample sample_of(const Workload& workload, Purpose purpose, const FinishedCommand& command,
                 const Trace* trace, const fs::path& results) {
  const bool gives_metrics = purpose == Purpose::Metrics || timing_purposes(workload).size() == 1;
  const bool needs_figures =
      gives_metrics || !workload.per.empty() || !workload.requirements.empty();
  const Figures figures =
      needs_figures ? read_figures(workload, purpose, command, results) : Figures{};
  check_requirements(workload, figures);

  Sample sample;
  if (trace != nullptr) add_kernels(sample, workload, command, *trace);
  add_migraphx_operators(sample, workload, command.log_file->path());
  if (!workload.per.empty()) divide_by(sample, workload.per, figures.at(workload.per).value);
  if (!gives_metrics) {
    if (workload.profiling == Profiling::Auto)
      sample.profiled_metrics = metrics_if_readable(workload, command, results);
    return sample;
  }
  for (const Metric& metric : workload.metrics)
    add_reading(sample, metric, figures.at(metric.name));
  if (trace != nullptr) add_rows(sample, trace->rows);
  if (!workload.results.empty() && !workload.reads_json())
    add_rows(sample, rows_in(workload, command, results));
  if (!sample.losses.empty() && sample.losses.size() == sample.rows.size())
    throw BadResult("no row has a result; {} {}", sample.losses.begin()->first,
                    sample.losses.begin()->second.reason);
  return sample;
}

}  // namespace kernelgate
