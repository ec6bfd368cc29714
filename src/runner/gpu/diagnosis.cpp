#include "runner/gpu/diagnosis.h"

#include <array>

#include "runner/launcher_shell.h"
#include "util/parsing/regex.h"
#include "util/text.h"

namespace kernelgate {
namespace {

struct KnownFailure {
  std::string_view sign;
  Diagnosis diagnosis;
};

constexpr std::string_view kSecondSdk =
    "A PyTorch wheel has loaded its own copy of the profiler's library. Use the rocprofv3 of the "
    "wheel's ROCm, or a PyTorch built on the system's ROCm";

constexpr std::string_view kNoGpu =
    "No GPU is visible. Check the driver, access to /dev/kfd and ROCR_VISIBLE_DEVICES";

constexpr auto kKnownFailures = std::to_array<KnownFailure>({
    {"Unable to open /dev/kfd",
     {"The runner cannot open the GPU. Add its user to the group of /dev/kfd and "
      "/dev/dri/renderD*; give a container --device=/dev/kfd --device=/dev/dri",
      true}},
    {kNoRemoteFolder,
     {"Mount the checkout, the base's and --out where the launcher runs its commands, and give the "
      "mounted paths in launcher.paths",
      true}},
    {"No space left on device", {kFullDisk, true}},
    {"Disk quota exceeded", {kFullDisk, true}},
    {"ROCk module is NOT loaded", {"The amdgpu driver is not loaded on this runner", true}},
    {"no ROCm-capable device is detected", {kNoGpu, true}},
    {"No HIP GPUs are available", {kNoGpu, true}},
    {"Cannot connect to the Docker daemon", {"Start Docker on the runner", true}},
    {"daemon: No such container", {"Start the launcher's container in `setup`", true}},
    {"Unable to allocate resources", {"Slurm gave no nodes; run again later", true}},
    {"rocprof-trace-decoder library path not found", {kDecoderRemedy, true}},
    {"API version is not compatible",
     {"The legacy rocprofv2 and the profiler library are from different ROCm installs. "
      "Use one install, and don't call rocprofv2 in the workload",
      true}},
    {"ROCPROFILER_STATUS_ERROR_CONFIGURATION_LOCKED", {kSecondSdk}},
    {"outside of valid rocprofiler configuration period", {kSecondSdk}},
    {"exceeds the capabilities of the hardware",
     {"The counters don't fit one pass; ask for fewer"}},
    {"PC sampling configuration is not supported",
     {"This GPU lacks that kind of PC sampling: host_trap needs gfx90a or later, "
      "stochastic an MI300 or later",
      true}},
    {"workers still running after grace period",
     {"vLLM killed its workers before they wrote their captures. Give it --shutdown-timeout 300 "
      "and "
      "VLLM_WORKER_SHUTDOWN_TIMEOUT_SECONDS=300, and from ROCm 7.0 on add "
      "--disable-signal-handlers to profiler_args"}},
    {"rocprofv3: error: unrecognized arguments",
     {"This version of rocprofv3 lacks a flag in profiler_args; see its --help", true}},
    {"HIP_VISIBLE_DEVICES instead of ROCR_VISIBLE_DEVICES",
     {"Ray refuses ROCR_VISIBLE_DEVICES. Choose GPUs with HIP_VISIBLE_DEVICES; for a Ray that "
      "refuses both together, also leave out `gpus` and `parallel`"}},
    {"HSA_STATUS_ERROR_OUT_OF_RESOURCES",
     {"The GPU is out of memory, or the runner's user may not open /dev/kfd"}},
});

}  // namespace

std::optional<Diagnosis> diagnose(std::string_view log) {
  for (const auto& [sign, diagnosis] : kKnownFailures) {
    if (contains(log, sign)) return diagnosis;
  }
  return std::nullopt;
}

std::optional<std::string_view> diagnose_hang(std::string_view log) {
  // rocprofv3 7.0, which brought the flag, logs this for every signal, also with no children.
  static const Regex kWaits(R"(rocprofv3.* wait(ing)? for [1-9]\d* child)");
  if (!kWaits.found_in(log)) return std::nullopt;
  return "rocprofv3 waits for the workload's children. Have the workload end its children. If the "
         "workload has signal handlers of its own, add --disable-signal-handlers to profiler_args";
}

std::string without_profiler_lines(std::string_view log) {
  // A workload may use glog too, and one of the lines may start in the middle of the workload's.
  static const Regex kLine(
      R"((\x1b\[[\d;]*m)?[IWE]\d{4,8} [\d:.]+ +\d+ )"
      R"(((simple_timer|tool|output_stream|generate[A-Z]\w*|tmp_file\w*)\.cpp:\d+\]|\S+\] \S*rocprof))"
      R"(.*\n?)");
  return kLine.replace_all(log, "");
}

std::string_view causes_of_no_kernels(Profiler profiler) {
  if (profiler == Profiler::Onednn)
    return "the command does not use oneDNN, or its oneDNN was built without verbose mode, or the "
           "command discards its own output";
  if (profiler == Profiler::Files)
    return "the command does not write into $KERNELGATE_CAPTURE_DIR, or its profiler recorded no "
           "GPU activity";
  return "the command ran on the CPU; the command ended through _exit or a signal, before the "
         "profiler could write; the GPU work is in workers that were forked instead of spawned; a "
         "launcher or script cleared LD_PRELOAD; the command paused the profiler and never "
         "resumed; or the command brings its own ROCm libraries, as PyTorch wheels do";
}

}  // namespace kernelgate
