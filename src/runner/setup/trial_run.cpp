#include "runner/setup/trial_run.h"

#include "capture/format.h"
#include "runner/invocation_builder.h"
#include "runner/process/environment.h"
#include "runner/setup/guess.h"
#include "runner/setup/project.h"
#include "util/parsing/regex.h"
#include "util/text.h"

namespace kernelgate {
namespace {

bool has_rocprofv3(const StringMap& environment) {
  try {
    return !Rocprofv3::locate("", fs::current_path(), environment).empty();
  } catch (const RunnerFault&) {
    return false;
  }
}

Profiler likely_profiler(const std::string& log, const fs::path& capture,
                         const StringMap& environment) {
  if (has_rocprofv3(environment) && !detected_arch().empty()) return Profiler::Rocprofv3;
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
  constexpr size_t kSearched = size_t{16} << 20U;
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
  const Exit exit = run_process(invocation);
  const std::string log =
      read_tail(invocation.errors, kSearched) + read_tail(invocation.output, kSearched);
  if (!exit.ok())
    throw Error("the command {}, so nothing was written\n{}", exit.description,
                last_lines(log, 10));

  Starter starter{.name = likely_name(command),
                  .command = portable_command(command).words,
                  .profiler = likely_profiler(log, capture.path(), invocation.environment),
                  .metrics = guess_metrics(log),
                  .build = guess_build(command)};
  const Format* format = format_of(invocation.output);
  if (Regex("^Total instructions time: ").found_in(log)) {
    starter.metrics = {migraphx_rate()};
  } else if (format != nullptr && format->role == Role::Results) {
    starter.metrics.clear();
  } else if (Regex(R"(^Benchmark +Time +CPU +Iterations)").found_in(log)) {
    starter.command.emplace_back("--benchmark_format=json");
    starter.metrics.clear();
  }
  return starter;
}

}  // namespace kernelgate
