#include "runner/setup/trial_run.h"

#include "capture/read.h"
#include "runner/invocation_builder.h"
#include "runner/process/environment.h"
#include "runner/setup/guess.h"
#include "runner/setup/project.h"
#include "util/parsing/regex.h"
#include "util/text.h"

namespace kernelgate {
namespace {

constexpr size_t kSearched = size_t{16} << 20U;

/// The arguments that record a command into `folder`. Empty without a GPU and a rocprofv3.
std::vector<std::string> profiler_prefix(const fs::path& folder, const StringMap& environment) {
  if (detected_arch().empty()) return {};
  try {
    return Rocprofv3::at(Rocprofv3::locate("", fs::current_path(), environment), environment)
        .prefix(folder, {}, false);
  } catch (const RunnerFault&) {
    return {};
  }
}

/// Runs the command after `prefix`. Returns why that gave no kernels in `folder`, or else nothing.
std::string profiling_fault(Invocation invocation, const std::vector<std::string>& prefix,
                            const fs::path& folder) {
  invocation.arguments.insert(invocation.arguments.begin(), prefix.begin(), prefix.end());
  if (const Exit exit = run_process(invocation); !exit.ok())
    return fmt::format("under rocprofv3 the command {}: {}", exit.description,
                       last_lines(read_tail(invocation.errors, kSearched), 1));
  try {
    read_capture(folder);
    return "";
  } catch (const Error&) {
    return "rocprofv3 recorded no kernels";
  }
}

Profiler profiler_of_output(const std::string& log, const fs::path& capture) {
  if (!fs::is_empty(capture)) return Profiler::Files;
  return Regex(R"(^(onednn|dnnl)_verbose,.*\bexec,)").found_in(log) ? Profiler::Onednn
                                                                    : Profiler::None;
}

std::string likely_name(const std::vector<std::string>& command) {
  static const Regex kScript(R"(\A[^ ]+\.(py|sh|onnx|mxr|gguf)\z)");
  const auto script =
      std::ranges::find_if(command, [](const std::string& word) { return kScript.found_in(word); });
  return script == command.end() ? fs::path(command.front()).filename() : fs::path(*script).stem();
}

}  // namespace

Starter try_command(const std::vector<std::string>& command) {
  start_guardian();
  const TempDir folder;
  const TempDir capture;
  Invocation invocation{.arguments = command,
                        .directory = fs::current_path(),
                        .environment = scrubbed(own_environment()),
                        .timeout_s = Workload().timeout_s,
                        .output = folder.path() / "output",
                        .errors = folder.path() / "errors"};
  invocation.environment["ONEDNN_VERBOSE"] = "1";
  invocation.environment["KERNELGATE_CAPTURE_DIR"] = capture.path();
  const TempDir recorded;
  const auto prefix = profiler_prefix(recorded.path(), invocation.environment);
  const std::string fault = prefix.empty() ? "found no AMD GPU with rocprofv3"
                                           : profiling_fault(invocation, prefix, recorded.path());
  const Exit exit = fault.empty() ? Exit{} : run_process(invocation);
  const std::string log =
      read_tail(invocation.errors, kSearched) + read_tail(invocation.output, kSearched);
  if (!exit.ok())
    throw Error("the command {}, so nothing was written\n{}", exit.description,
                last_lines(log, 10));

  return {.name = likely_name(command),
          .command = portable_command(command).words,
          .profiler = fault.empty() ? Profiler::Rocprofv3 : profiler_of_output(log, capture.path()),
          .why_not_rocprofv3 = fault,
          .guess = guess_figures(log),
          .build = guess_build(command)};
}

}  // namespace kernelgate
