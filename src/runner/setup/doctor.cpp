#include "runner/setup/doctor.h"

#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

#include <set>

#include "runner/gpu/diagnosis.h"
#include "util/parsing/numbers.h"
#include "util/text.h"

namespace kernelgate {
namespace {

/// The ROCm install that holds this folder, if any.
std::optional<fs::path> install_above(const fs::path& folder) {
  std::error_code ignored;
  const fs::path real = fs::canonical(folder, ignored);
  for (const fs::path& root : {real, real.parent_path()}) {
    // pip spreads one install over several packages.
    if (root.filename().string().starts_with("_rocm_sdk_")) return root.parent_path() / kPipPackage;
    if (!real.empty() && fs::exists(root / ".info/version", ignored)) return root;
  }
  return std::nullopt;
}

DoctorFinding mixed_installs(const Rocprofv3& profiler, const StringMap& environment) {
  std::map<fs::path, std::set<std::string>> users;
  const auto note = [&](const fs::path& folder, const std::string& user) {
    if (const auto install = install_above(folder)) users[*install].insert(user);
  };
  for (const char* name : {"ROCM_PATH", "ROCM_HOME", "HIP_PATH", "PATH", "LD_LIBRARY_PATH"}) {
    const std::string folders = value_in(environment, name);
    for (const auto folder : split(folders, ':')) note(folder, name);
  }
  // A wrapper script lies in no install, so only its version can show that it is from another.
  const fs::path own = rocm_install_of(profiler.program());
  const auto has_its_version = [&](const auto& user) {
    return rocm_version_in(user.first).starts_with(profiler.rocm());
  };
  if (install_above(own) || std::ranges::none_of(users, has_its_version))
    users[install_above(own).value_or(own)].insert("rocprofv3");
  if (users.size() <= 1) return {"rocm", Health::Ok, "no two ROCm installs are mixed"};
  std::vector<std::string> parts;
  for (const auto& [install, names] : users) {
    parts.push_back(
        fmt::format("{} ({})", install.string(), join({names.begin(), names.end()}, ", ")));
  }
  return {"rocm", Health::Warning, "ROCm installs are mixed: " + join(parts, " and "),
          "Point all of these settings at one install. A profiler and a runtime of different "
          "versions can crash or record nothing"};
}

DoctorFinding decoder(const fs::path& profiler, const StringMap& environment) {
  const std::string search = fmt::format(
      "{}:{}:{}", value_in(environment, "ROCPROF_ATT_LIBRARY_PATH"),
      value_in(environment, "LD_LIBRARY_PATH"), (rocm_install_of(profiler) / "lib").string());
  for (const auto folder : split(search, ':')) {
    std::error_code absent;
    // A wheel holds no links, so the library may have a version in its name.
    for (const auto& library : fs::directory_iterator(folder, absent)) {
      if (library.path().filename().string().starts_with("librocprof-trace-decoder.so"))
        return {"decoder", Health::Ok, library.path()};
    }
  }
  return {"decoder", Health::Warning, "no thread-trace decoder; only `inspect --att` needs it",
          std::string(kDecoderRemedy)};
}

/// `--help` and `--version` answer before any of the profiler's libraries is loaded.
DoctorFinding profiling(Workload workload, Runner& runner) {
  constexpr double kLongestWait = 120;
  workload.command = literal_command({"true"});
  workload.server.reset();
  workload.launcher.stages.insert(Stage::Command);
  workload.timeout_s = kLongestWait;
  const TempDir folder(runner.work());
  const CaptureSettings capturing{folder.path(), folder.path()};
  const Output output =
      run_for_output(runner.invocations().staged(Stage::Command, workload, Side::New, &capturing));
  if (output.exit.ok()) return {"profiling", Health::Ok, "rocprofv3 ran a program to its end"};
  const std::string log = output.text + output.errors;
  const auto known = diagnose(log);
  return {
      "profiling", Health::Problem,
      fmt::format("profiling `true` {}: {}", output.exit.description, last_lines(log, 1)),
      known ? std::string(known->remedy)
            : "Check profiler_args, and that rocprofiler-sdk is installed with all that it needs"};
}

void examine_profiler(DoctorReport& report, const Workload& workload, Runner& runner) {
  const StringMap environment = runner.invocations().local({}, Side::New, &workload).environment;
  try {
    const Rocprofv3& profiler = runner.invocations().profiler(workload);
    const fs::path& program = profiler.program();
    const std::string& rocm = profiler.rocm();
    if (!workload.launcher.command.empty()) {
      report.push_back({"profiler", Health::Ok, program.string() + " behind the launcher"});
      return report.push_back(profiling(workload, runner));
    }
    const std::string sdk = profiler.sdk_version(environment);
    report.push_back({"profiler", Health::Ok,
                      fmt::format("{}, {}, ROCm {}", program.string(),
                                  sdk.empty() ? "SDK before 1.0" : "SDK " + sdk,
                                  rocm.empty() ? "unknown" : rocm)});
    report.push_back(profiling(workload, runner));
    report.push_back(mixed_installs(profiler, environment));
    report.push_back(decoder(program, environment));
  } catch (const NoProfiler& fault) {
    report.push_back({"profiler",
                      workload.launcher.command.empty() ? Health::Problem : Health::Warning,
                      fault.cause(), fault.remedy()});
  }
}

DoctorFinding device_access(const std::vector<Gpu>& gpus) {
  const fs::path dev = sysfs_root().parent_path() / "dev";
  std::vector<fs::path> nodes{dev / "kfd"};
  for (const Gpu& gpu : gpus) nodes.push_back(gpu.render_node);
  for (const fs::path& node : nodes) {
    struct stat status {};
    if (stat(node.c_str(), &status) != 0) {
      return {"devices", Health::Problem, node.string() + " does not exist",
              "Give a container --device=/dev/kfd --device=/dev/dri"};
    }
    if (access(node.c_str(), R_OK | W_OK) == 0) continue;
    const group* owner = getgrgid(status.st_gid);
    return {"devices", Health::Problem, node.string() + " cannot be opened by this user",
            fmt::format("Add the user to the group {} and log in again; give a container "
                        "--group-add {}",
                        owner == nullptr ? std::to_string(status.st_gid) : owner->gr_name,
                        status.st_gid)};
  }
  return {"devices", Health::Ok, "/dev/kfd and the render nodes can be opened"};
}

DoctorFinding visibility(const StringMap& environment) {
  std::vector<std::string> settings;
  std::set<std::string> hip_values;
  for (const char* name : kHipVisibility) {
    if (value_in(environment, name).empty()) continue;
    settings.push_back(fmt::format("{}={}", name, environment.at(name)));
    hip_values.insert(environment.at(name));
  }
  const bool by_runtime = environment.contains("ROCR_VISIBLE_DEVICES");
  if (by_runtime)
    settings.push_back("ROCR_VISIBLE_DEVICES=" + environment.at("ROCR_VISIBLE_DEVICES"));
  if (hip_values.size() + (by_runtime ? 1 : 0) <= 1)
    return {"visibility", Health::Ok, settings.empty() ? "no GPU is hidden" : join(settings, ", ")};
  return {"visibility", Health::Warning, join(settings, " and ") + " conflict",
          "The other variables count among the GPUs that ROCR_VISIBLE_DEVICES leaves. Set only "
          "HIP_VISIBLE_DEVICES, which Ray accepts too"};
}

DoctorFinding other_users(const Gpu& gpu) {
  const MachineState state = read_state(gpu);
  const std::string text =
      fmt::format("other processes on the GPU: {}; the GPU's load: {}",
                  state.other_processes ? std::to_string(*state.other_processes) : "unknown",
                  state.load_percent ? fmt::format("{}%", *state.load_percent) : "unknown");
  if (!state.busy && state.other_processes.value_or(0) == 0) return {"users", Health::Ok, text};
  return {"users", Health::Warning, text,
          "`amd-smi process` names the processes. A shared GPU makes checks slow or inconclusive"};
}

DoctorFinding target_match(const Suite& suite, const Target& target, const Gpu& gpu) {
  const std::string& arch = gpu.device.arch;
  if (!target.arch.empty() && target.arch != arch && target.name != "cpu") {
    return {"target", Health::Problem,
            fmt::format("{} needs a {} GPU, and this GPU is a {}", target.name, target.arch, arch),
            "Choose another --target, or another runner"};
  }
  if (suite.targets.empty() || std::ranges::count(suite.targets, target.name, &Target::name) > 0)
    return {"target", Health::Ok, target.name};
  return {"target", Health::Warning, fmt::format("the suite has no target for a {}", arch),
          "Add a target under `targets`"};
}

DoctorFinding disk_space(const fs::path& folder) {
  constexpr double kTooLittle = 1e9;
  constexpr double kEnough = 10e9;
  const auto free = static_cast<double>(fs::space(folder).available);
  const std::string text = fmt::format("{}B free for logs and captures", format_si(free));
  if (free >= kEnough) return {"disk", Health::Ok, text};
  return {"disk", free < kTooLittle ? Health::Problem : Health::Warning, text,
          "A capture can take gigabytes. Free some space, or give --out on another disk"};
}

void examine_gpus(DoctorReport& report, const Suite& suite, const Target& target,
                  const StringMap& environment, bool needed) {
  const auto all = find_gpus(sysfs_root());
  const auto gpus = visible_gpus(all, environment);
  if (gpus.empty()) {
    report.push_back({"gpus", needed ? Health::Problem : Health::Ok,
                      all.empty() ? "the driver shows no AMD GPU" : "every GPU is hidden",
                      !needed ? ""
                      : all.empty()
                          ? "Load the amdgpu driver, or choose a profiler that needs no AMD GPU"
                          : "Correct the *_VISIBLE_DEVICES variables; GPUs are numbered from 0"});
  } else {
    const Device& first = gpus.front().device;
    report.insert(report.end(), {{"gpus", Health::Ok,
                                  fmt::format("{} of {} visible; the first is {} ({})", gpus.size(),
                                              all.size(), first.name, first.arch)},
                                 target_match(suite, target, gpus.front()),
                                 device_access(gpus),
                                 other_users(gpus.front())});
  }
  if (!all.empty()) report.push_back(visibility(environment));
}

}  // namespace

DoctorReport examine_runner(const Suite& suite, const std::vector<Workload>& workloads,
                            const Target& target, Runner& runner) {
  const Workload any;
  const auto profiled = std::ranges::find(workloads, Profiler::Rocprofv3, &Workload::profiler);
  const Workload& typical = profiled != workloads.end() ? *profiled
                            : workloads.empty()         ? any
                                                        : workloads.front();
  const bool uses_rocm = typical.profiler == Profiler::Rocprofv3;
  const bool needs_gpu = uses_rocm || (!target.arch.empty() && target.arch != "cpu");
  DoctorReport report;
  if (uses_rocm) examine_profiler(report, typical, runner);
  examine_gpus(report, suite, target,
               runner.invocations().local({}, Side::New, &typical).environment,
               needs_gpu && typical.launcher.command.empty());
  report.push_back(disk_space(runner.work()));
  return report;
}

}  // namespace kernelgate
