#include "runner/runner.h"

#include "runner/gpu/diagnosis.h"
#include "runner/gpu/memory_watch.h"
#include "runner/output/results.h"
#include "runner/output/sampling.h"
#include "util/secrets.h"
#include "util/text.h"

namespace kernelgate {
namespace {

/// Where the work folder goes. `out` is preferred, because a launcher's other hosts can see it,
/// unless rocprofv3 would take part of that path for a placeholder.
fs::path work_parent(const fs::path& out) {
  return fs::absolute(out).string().find_first_of("%{$") == std::string::npos
             ? out
             : fs::temp_directory_path();
}

/// A key that is equal for the cells of a matrix that can share one server. Empty if the server is
/// not shared.
std::vector<std::string> server_identity(const Workload& workload) {
  if (!workload.server || !workload.server->shared) return {};
  std::vector parts{workload.name, expand(workload.server->command.text(), workload.params),
                    expand(workload.launcher.command.text(), workload.params),
                    std::to_string(workload.gpus.value_or(0))};
  for (const auto& [name, value] : workload.env) parts.push_back(expand(value, workload.params));
  // A server that uses {scratch} serves what one cell has prepared.
  if (contains(join(parts, " "), "{scratch}"))
    parts.push_back(expand(workload.prepare.text(), workload.params));
  return parts;
}

void add_memory(Sample& sample, std::optional<double> host_bytes, std::optional<double> gpu_bytes) {
  if (host_bytes) sample.memory[std::string(kHostMemory)] = *host_bytes;
  if (gpu_bytes) sample.memory[std::string(kGpuMemory)] = *gpu_bytes;
}

}  // namespace

Runner::Runner(RunnerSettings settings)
    : settings_(std::move(settings)),
      work_(work_parent(settings_.out)),
      invocations_(settings_.context, work()),
      logged_runner_(invocations_, settings_.out / "logs",
                     settings_.verbose ? settings_.announce : nullptr) {
  start_guardian();
  // Captures and results there hold secrets.
  remove_work_.set({{"rm", "-rf", work()}, "/"});
}

Origin Runner::machine(const std::vector<Workload>& workloads) {
  Origin origin{.target = invocations_.target().name};
  if (const auto gpus = invocations_.gpus(Side::New, nullptr); !gpus.empty()) {
    origin.gpu = gpus.front().device;
    origin.rocm = default_rocm_version(invocations_.local({}, Side::New).environment);
  }
  const auto profiled = std::ranges::find(workloads, Profiler::Rocprofv3, &Workload::profiler);
  if (profiled == workloads.end() || !fault_.empty()) return origin;
  try {
    if (const std::string& version = invocations_.profiler(*profiled).rocm(); !version.empty())
      origin.rocm = version;
  } catch (const RunnerFault&) {
    return origin;  // The workload's execution reports the fault.
  }
  return origin;
}

Sample Runner::execute(const Request& request) {
  const Workload& workload = *request.workload;
  if (auto pending =
          pending_.extract({workload.id, request.side, request.purpose, request.preparation}))
    return std::move(pending.mapped());
  return guarded(request, [&] {
    if (request.purpose != Purpose::Accuracy || !workload.accuracy) return measure(request);
    const auto [failure, commands, log] =
        logged_runner_.execute(request, {&request.workload, 1}, nullptr);
    return failure ? *failure
                   : accuracy_sample(*workload.accuracy, commands.at(0).exit, commands.at(0).log);
  });
}

Sample Runner::probe(const Request& request, const ProbeSettings& probe, const fs::path& folder) {
  return guarded(request, [&] {
    const auto [failure, commands, log] = capture(request, {&request.workload, 1}, folder, probe);
    if (failure) return *failure;
    return commands.at(0).exit.ok()
               ? Sample{}
               : failed_sample("the command", commands[0].exit, commands[0].log);
  });
}

std::string Runner::gpu_shortage(const Workload& workload, const std::vector<Gpu>& gpus) const {
  // A launcher may lead to GPUs that cannot be seen from here.
  if (!workload.launcher.command.empty()) return "";
  const Target& target = invocations_.target();
  if (!target.arch.empty() && target.arch != "cpu" &&
      (gpus.empty() || gpus[0].device.arch != target.arch)) {
    return fmt::format("the target {} needs a {} GPU, and this runner shows {}", target.name,
                       target.arch, gpus.empty() ? "none" : gpus[0].device.arch);
  }
  if (gpus.empty() || std::ssize(gpus) >= workload.gpus.value_or(1)) return "";
  return fmt::format("the workload needs {} GPUs, and this runner shows {}",
                     workload.gpus.value_or(1), gpus.size());
}

Sample Runner::guarded(const Request& request, const std::function<Sample()>& action) {
  std::set<RequestKey> earlier;
  for (const auto& [key, pending] : pending_) earlier.insert(key);
  const auto start_over = [&] {
    preparations_.erase({request.workload->id, request.side});
    std::erase_if(pending_, [&](const auto& entry) { return !earlier.contains(entry.first); });
  };
  try {
    Sample sample = guard_.supervise(
        request, [&] { return when_ready(request, action); }, start_over);
    for (auto& [key, pending] : pending_) {
      if (!earlier.contains(key)) pending.borrowed = sample.borrowed;
    }
    return sample;
  } catch (const std::runtime_error& fault) {
    return {interrupted() ? Outcome::Interrupted : Outcome::Unavailable, fault.what()};
  }
}

Sample Runner::when_ready(const Request& request, const std::function<Sample()>& action) {
  auto gpus = invocations_.gpus(request.side, request.workload);
  if (const std::string fault = fault_.empty() ? gpu_shortage(*request.workload, gpus) : fault_;
      !fault.empty())
    return {interrupted() ? Outcome::Interrupted : Outcome::Unavailable, fault};
  try {
    // All jobs lock GPUs in the same order, so that no two jobs wait for each other.
    std::ranges::sort(gpus, {}, &Gpu::id);
    gpus.erase(std::ranges::unique(gpus, {}, &Gpu::id).begin(), gpus.end());
    std::list<GpuTurn> turns;
    std::optional<MachineState> machine;
    for (const Gpu& gpu : gpus) {
      const MachineState& state =
          turns.emplace_back(gpu, settings_.gpu_wait_s, settings_.announce).state();
      if (!machine || state.busy) machine = state;
    }
    if (interrupted()) return {Outcome::Interrupted};
    const double start = steady_seconds();
    Sample sample = prepare(request);
    if (sample.ok()) sample = action();
    note_missing_input(sample, invocations_.values(request.side, nullptr).at("root"));
    sample.seconds = steady_seconds() - start;
    sample.machine = machine;
    for (auto& [key, pending] : pending_) {
      if (!pending.machine) pending.machine = machine;
    }
    return sample;
  } catch (const std::runtime_error& fault) {
    // Examples are a missing profiler, a full disk and a folder that cannot be written.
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
  // A tuning cache in the scratch folder would repeat the last pick.
  fs::remove_all(invocations_.values(request.side, &workload).at("scratch"));
  const FinishedCommand finished = logged_runner_.run(Stage::Prepare, request, "prepare");
  if (!finished.exit.ok()) return failed_sample("prepare", finished.exit, finished.log);
  preparations_[key] = request.preparation;
  return {};
}

std::vector<const Workload*> Runner::server_group(const Request& request) {
  std::vector workloads{request.workload};
  const auto server = server_identity(*request.workload);
  // A cell that has been prepared again no longer shares the other cells' server.
  if (server.empty() || request.preparation != 0 || unshared_.contains(server)) return workloads;
  for (const Workload& other : settings_.workloads) {
    if (other.id != request.workload->id && server_identity(other) == server &&
        !pending_.contains({other.id, request.side, request.purpose, 0}) &&
        prepare({&other, request.side}).ok())
      workloads.push_back(&other);
  }
  return workloads;
}

Execution Runner::capture(const Request& request, std::span<const Workload* const> workloads,
                          const fs::path& folder, const std::optional<ProbeSettings>& probe) {
  const TempDir spool(work());
  const CaptureSettings capturing{folder, spool.path(), probe};
  Execution execution = logged_runner_.execute(request, workloads, &capturing);
  if (!settings_.keep_captures || fs::is_empty(folder)) return execution;
  const fs::path kept = settings_.out / "captures" /
                        safe_relative_path(masked_fully(request.workload->id)) /
                        execution.profiled_log->published().stem();
  fs::remove_all(kept);
  if (const auto withheld = publish_capture(folder, kept); !withheld.empty())
    settings_.announce("these files of the capture were not kept, since they could hold secrets: " +
                       join(withheld, ", "));
  return execution;
}

Sample Runner::blame_profiler(const Request& request, Sample failure) {
  const Workload& workload = *request.workload;
  if (request.purpose != Purpose::Kernels || failure.outcome != Outcome::Error) return failure;
  // Where timing has executions of its own, they come first, and have worked.
  if (timing_purposes(workload).size() == 1) {
    if (workload.profiler != Profiler::Rocprofv3) return failure;
    const Execution plain = logged_runner_.execute({&workload, request.side, Purpose::Metrics},
                                                   {&request.workload, 1}, nullptr);
    if (plain.failure || !plain.commands.at(0).exit.ok()) return failure;
  }
  suspect_runner(failure,
                 "It fails only under the profiler. Run `kernelgate doctor`, or set 'profiler: "
                 "none' to gate on rates alone");
  return failure;
}

Sample Runner::measure(const Request& request) {
  const auto workloads = server_group(request);
  std::optional<TempDir> folder;
  if (request.purpose == Purpose::Kernels) folder.emplace(work());
  const GpuMemoryWatch gpu_memory(invocations_.gpus(request.side, request.workload));
  const Execution execution = folder ? capture(request, workloads, folder->path(), std::nullopt)
                                     : logged_runner_.execute(request, workloads, nullptr);
  if (execution.failure && workloads.size() > 1 && !interrupted()) {
    unshared_.insert(server_identity(*request.workload));
    return measure(request);
  }
  // A full disk cuts captures and logs short, whether or not the command notices.
  constexpr uintmax_t kFullBelow = 64 << 10;
  if (fs::space(work()).available < kFullBelow) throw RunnerFault("{}", kFullDisk);
  if (execution.failure) return blame_profiler(request, *execution.failure);

  std::optional<Trace> trace;
  const auto sample_for = [&](const Workload& workload, const FinishedCommand& command) {
    // A hang is the workload's own, such as a child that never ends, whatever brings it to light.
    if (command.exit.kind == Exit::Kind::TimedOut)
      return failed_sample("the command", command.exit, command.log);
    if (!command.exit.ok())
      return blame_profiler({&workload, request.side, request.purpose},
                            failed_sample("the command", command.exit, command.log));
    try {
      if (folder && !trace)
        trace = recorded_trace(workload, folder->path(), *execution.profiled_log);
      Sample sample =
          sample_of(workload, request.purpose, command, trace ? &*trace : nullptr,
                    results_file(workload, invocations_.values(request.side, &workload)));
      if (request.purpose == timing_purposes(workload).front())
        add_memory(sample, workload.launcher.command.empty() ? command.peak_bytes : std::nullopt,
                   gpu_memory.peak_bytes());
      code_reader_.add_code(sample, workload, request.side);
      return sample;
    } catch (const BadResult& error) {
      return failed_sample(Outcome::Error, error.what(), command.log);
    } catch (const Error& error) {
      const bool profiled_server = workload.server && folder;
      return failed_sample(
          Outcome::Error, error.what(),
          (profiled_server
               ? last_lines(read_tail(execution.profiled_log->published(), 1U << 16U), 10) + "\n"
               : "") +
              command.log,
          Suspect::Setup);
    }
  };
  for (size_t i = 1; i < workloads.size(); ++i) {
    Sample& sample = pending_[{workloads[i]->id, request.side, request.purpose, 0}] =
        sample_for(*workloads[i], execution.commands.at(i));
    sample.seconds = execution.commands[i].exit.seconds;
  }
  return sample_for(*request.workload, execution.commands.at(0));
}

}  // namespace kernelgate
