#include "runner/runner.h"

#include "analysis/summarize.h"
#include "capture/read.h"
#include "runner/diagnosis.h"
#include "runner/environment.h"
#include "runner/results.h"
#include "runner/secrets.h"
#include "runner/signals.h"
#include "util/text.h"

namespace kernelgate {
namespace {

/// Patterns are looked for in this much of a log's end.
constexpr size_t kSearchedLog = size_t{256} << 20U;

/// Beside the results, where a launcher's other hosts can see it; unless rocprofv3 would take part
/// of that path for a placeholder.
fs::path work_parent(const fs::path& out) {
  return fs::absolute(out).string().find_first_of("%{$") == std::string::npos
             ? out
             : fs::temp_directory_path();
}

std::vector<std::string> joined(std::vector<std::string> first,
                                const std::vector<std::string>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

void add_kernels(Sample& sample, const Workload& workload, const fs::path& capture,
                 const fs::path& log, const Secrets& secrets) {
  try {
    Trace trace =
        workload.profiler == Profiler::Onednn ? read_onednn_log(log) : read_capture(capture);
    if (!trace.unterminated.empty() && workload.profiler == Profiler::Rocprofv3)
      throw Error("{} ends in the middle of a line", trace.unterminated.front());
    for (std::string& name : trace.names) name = secrets.masked(std::move(name));
    add_profiles(sample, trace, workload.summary);
  } catch (const NoKernels&) {
    throw Error("the command exited with 0, but no kernels were recorded. Likely causes: {}",
                causes_of_no_kernels(workload.profiler));
  } catch (const Error& error) {
    throw Error("the capture is damaged: {}",
                replace_all(error.what(), capture.string() + "/", ""));
  }
}

}  // namespace

Runner::Runner(RunnerSettings settings)
    : settings_(std::move(settings)),
      work_(work_parent(settings_.out)),
      gpus_(find_gpus(sysfs_root())) {}

void Runner::set_built_new(const fs::path& root) {
  new_root_ = root;
  preparations_.clear();
}

StringMap Runner::values(Side side, const Workload* workload) const {
  StringMap values = workload == nullptr ? StringMap{} : workload->params;
  values["root"] = side == Side::Base ? base_root_ : new_root_;
  values["side"] = name_of(side);
  values["scratch"] =
      work() / fmt::format("{}-{}", name_of(side),
                           workload == nullptr ? "suite" : fingerprint(workload->id));
  // A variable may itself be a path in the checkout.
  const StringMap built_in = values;
  for (const auto& [name, value] : settings_.vars)
    values.try_emplace(name, expand(value, built_in));
  return values;
}

Invocation Runner::invocation(const Command& command, Side side, const Workload* workload) const {
  const StringMap known = values(side, workload);
  fs::create_directories(known.at("scratch"));
  Invocation result{command.arguments(known), known.at("root"), scrubbed(own_environment())};
  apply_settings(result.environment, settings_.target.env, known);
  if (workload != nullptr) apply_settings(result.environment, workload->env, known);
  if (side == Side::Base || new_root_ != settings_.root)
    apply_settings(result.environment, settings_.base_env, known);
  if (workload != nullptr) result.timeout_s = workload->timeout_s;
  return result;
}

std::optional<Gpu> Runner::gpu_for(const StringMap& environment) const {
  const auto visible = visible_gpus(gpus_, environment);
  if (visible.empty() || settings_.target.name == "cpu") return std::nullopt;
  return visible.front();
}

fs::path Runner::profiler_of(const Workload& workload, const StringMap& environment) const {
  // Both sides get the new side's profiler.
  return Rocprofv3::locate(expand(workload.profiler_path, values(Side::New, &workload)),
                           settings_.root, environment);
}

Origin Runner::machine(const std::vector<Workload>& workloads) const {
  Origin origin{.target = settings_.target.name};
  const StringMap environment = invocation({}, Side::New).environment;
  if (const auto gpu = gpu_for(environment)) {
    origin.gpu = gpu->device;
    origin.rocm = rocm_version(std::nullopt, environment);
  }
  const auto profiled = std::ranges::find(workloads, Profiler::Rocprofv3, &Workload::profiler);
  if (profiled == workloads.end()) return origin;
  try {
    const auto version = rocm_version(
        profiler_of(*profiled, invocation({}, Side::New, &*profiled).environment), environment);
    if (!version.empty()) origin.rocm = version;
  } catch (const RunnerFault&) {
    return origin;  // Executing the workload reports it.
  }
  return origin;
}

Sample Runner::execute(const Request& request) {
  return when_ready(request, [&] {
    const Workload& workload = *request.workload;
    if (request.purpose != Purpose::Accuracy || !workload.accuracy) return measure(request);
    const auto [exit, log] = run_logged(
        invocation(workload.accuracy->command, request.side, &workload), request, "accuracy");
    return accuracy_sample(*workload.accuracy, exit, log);
  });
}

Sample Runner::probe(const Request& request, const ProbeSettings& probe, const fs::path& folder) {
  return when_ready(request, [&] {
    const auto [exit, log] = run_workload(request, folder, probe);
    return exit.ok() ? Sample{} : failed_sample("the command", exit, log);
  });
}

Sample Runner::when_ready(const Request& request, const std::function<Sample()>& action) {
  const Workload& workload = *request.workload;
  const auto gpu = gpu_for(invocation({}, request.side, &workload).environment);
  const std::string& wanted = settings_.target.arch;
  // A launcher may lead to a GPU that cannot be seen from here.
  if (!wanted.empty() && wanted != "cpu" && workload.launcher.empty() &&
      (!gpu || gpu->device.arch != wanted)) {
    return {Outcome::Unavailable,
            fmt::format("the target {} needs a {} GPU, and this runner shows {}",
                        settings_.target.name, wanted, gpu ? gpu->device.arch : "none")};
  }
  try {
    std::optional<GpuTurn> turn;
    if (gpu) turn.emplace(*gpu, settings_.gpu_wait_s, settings_.announce);
    if (interrupted()) return {Outcome::Interrupted};
    const double start = steady_seconds();
    Sample sample = prepare(request);
    if (sample.ok()) sample = action();
    sample.seconds = steady_seconds() - start;
    if (turn) sample.machine = turn->state();
    return sample;
  } catch (const std::runtime_error&
               fault) {  // No profiler, a full disk, a folder that cannot be written.
    return {interrupted() ? Outcome::Interrupted : Outcome::Unavailable, fault.what()};
  }
}

Sample Runner::prepare(const Request& request) {
  const Workload& workload = *request.workload;
  const std::pair key(workload.id, request.side);
  const bool prepared =
      preparations_.contains(key) &&
      (request.preparation == Request::kAsPrepared || request.preparation == preparations_.at(key));
  if (workload.prepare.empty() || prepared) return {};
  preparations_.erase(key);
  fs::remove_all(values(request.side, &workload)
                     .at("scratch"));  // A tuning cache in it would repeat the last pick.
  const auto [exit, log] =
      run_logged(invocation(workload.prepare, request.side, &workload), request, "prepare");
  if (!exit.ok()) return failed_sample("prepare", exit, log);
  preparations_[key] = request.preparation;
  return {};
}

Sample Runner::measure(const Request& request) {
  const Workload& workload = *request.workload;
  const TempDir capture(work());
  const auto [exit, log] = run_workload(request, capture.path(), std::nullopt);
  if (!exit.ok()) return failed_sample("the command", exit, log);
  Sample sample;
  try {
    if (request.purpose == Purpose::Kernels)
      add_kernels(sample, workload, capture.path(), last_log_,
                  Secrets(invocation({}, request.side, &workload).environment));
    if (request.purpose != timing_purposes(workload).front()) return sample;
    for (const Metric& metric : workload.metrics)
      sample.metrics[metric.name] = read_metric(metric, log, exit);
  } catch (const Error& error) {
    return failed_sample(Outcome::Error, error.what(), log);
  }
  return sample;
}

Runner::Finished Runner::run_workload(const Request& request, const fs::path& capture,
                                      const std::optional<ProbeSettings>& probe) {
  const Workload& workload = *request.workload;
  const StringMap known = values(request.side, &workload);
  Invocation call = invocation(workload.command, request.side, &workload);
  const bool profiled = request.purpose == Purpose::Kernels;
  std::optional<TempDir> spool;
  if (probe || (profiled && workload.profiler == Profiler::Rocprofv3)) {
    const fs::path program = profiler_of(workload, call.environment);
    const Rocprofv3& profiler =
        profilers_.try_emplace(program, program, call.environment).first->second;
    call.arguments =
        joined(profiler.prefix(capture, Command{workload.profiler_args}.arguments(known),
                               !workload.launcher.empty(), probe),
               call.arguments);
    call.environment["ROCPROF_TMPDIR"] = spool.emplace(work()).path();
  } else if (profiled && workload.profiler == Profiler::Onednn) {
    call.environment["ONEDNN_VERBOSE"] = call.environment["ONEDNN_VERBOSE_TIMESTAMP"] = "1";
  } else if (profiled) {
    call.environment["KERNELGATE_CAPTURE_DIR"] = capture;
  }
  call.arguments = joined(workload.launcher.arguments(known), call.arguments);
  Finished finished = run_logged(std::move(call), request,
                                 probe ? name_of(probe->probe) : name_of(request.purpose));
  keep_capture(request, capture);
  return finished;
}

Runner::Finished Runner::run_logged(Invocation invocation, const Request& request,
                                    std::string_view step) {
  const fs::path stem = settings_.out / "logs" / safe_relative_path(request.workload->id) /
                        fmt::format("{}-{}", name_of(request.side), step);
  fs::create_directories(stem.parent_path());
  last_log_ = fmt::format("{}-{}.log", stem.string(), ++log_counts_[stem]);
  invocation.output = fs::path(last_log_).replace_extension("running");
  if (settings_.verbose) settings_.announce(describe(invocation));
  const Exit exit = run_process(invocation);
  // Logs are uploaded and quoted in the report, where no one masks them for us.
  Secrets(invocation.environment).publish_log(invocation.output, last_log_);
  return {exit, read_file(last_log_, kSearchedLog)};
}

void Runner::keep_capture(const Request& request, const fs::path& capture) const {
  if (!settings_.keep_captures || fs::is_empty(capture)) return;
  const fs::path kept =
      settings_.out / "captures" / safe_relative_path(request.workload->id) / last_log_.stem();
  fs::remove_all(kept);
  const Secrets secrets(invocation({}, request.side, request.workload).environment);
  if (const auto withheld = secrets.publish_capture(capture, kept); !withheld.empty())
    settings_.announce("not kept, since they could hold secrets: " + join(withheld, ", "));
}

std::string detected_arch() {
  const auto visible = visible_gpus(find_gpus(sysfs_root()), own_environment());
  return visible.empty() ? "" : visible.front().device.arch;
}

}  // namespace kernelgate
