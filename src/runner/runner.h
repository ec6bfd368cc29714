#pragma once

#include <list>
#include <map>
#include <set>

#include "runner/base/side_guard.h"
#include "runner/logged_runner.h"
#include "runner/output/code_reader.h"

namespace kernelgate {

struct RunnerSettings {
  SuiteContext context;
  fs::path out;  ///< Gets the logs, and holds scratch files and captures while they are needed.
  std::vector<Workload> workloads;  ///< The workloads that may share a server.
  double gpu_wait_s = 0;
  bool verbose = false;  ///< Announce every command.
  bool keep_captures = false;
  Announce announce = [](const std::string&) {};
};

/// Turns requests into samples, by running commands.
class Runner {
 public:
  explicit Runner(RunnerSettings settings);

  InvocationBuilder& invocations() { return invocations_; }
  SideGuard& guard() { return guard_; }
  /// Makes every `prepare` run again before its workload's next execution.
  void forget_preparations() { preparations_.clear(); }
  /// Makes every request Unavailable from now on.
  void give_up(std::string reason) { fault_ = std::move(reason); }

  /// Runs one execution. A failure of the workload or of the runner is returned as a sample too.
  Sample execute(const Request& request);

  /// Runs the workload under a probe, and leaves the capture in `folder`. The sample has no
  /// figures.
  Sample probe(const Request& request, const ProbeSettings& probe, const fs::path& folder);

  /// The target, its GPU and the ROCm version.
  Origin machine(const std::vector<Workload>& workloads);

  /// A folder that lasts as long as the runner. Its path has nothing that rocprofv3 takes for a
  /// placeholder.
  [[nodiscard]] const fs::path& work() const { return work_.path(); }
  /// Null until a command has run.
  [[nodiscard]] const RawLog* last_log() const { return logged_runner_.last_log(); }

 private:
  using RequestKey = std::tuple<std::string, Side, Purpose, int>;

  [[nodiscard]] std::string gpu_shortage(const Workload& workload,
                                         const std::vector<Gpu>& gpus) const;
  /// Like `when_ready`, under the guard that keeps each side to its own code.
  Sample guarded(const Request& request, const std::function<Sample()>& action);
  /// Takes a turn on the GPUs, prepares the workload, and runs `action`.
  Sample when_ready(const Request& request, const std::function<Sample()>& action);
  Sample prepare(const Request& request);
  /// The request's workload, then the workloads that share its server and have no pending sample.
  std::vector<const Workload*> server_group(const Request& request);
  /// Puts a profiled execution's failure down to the runner if the workload works unprofiled.
  Sample blame_profiler(const Request& request, Sample failure);
  Sample measure(const Request& request);
  Execution capture(const Request& request, std::span<const Workload* const> workloads,
                    const fs::path& folder, const std::optional<ProbeSettings>& probe);

  RunnerSettings settings_;
  TempDir work_;
  LastWill remove_work_;
  InvocationBuilder invocations_;
  SideGuard guard_{invocations_};
  CodeReader code_reader_{invocations_};
  LoggedRunner logged_runner_;
  std::string fault_;
  std::map<std::pair<std::string, Side>, int> preparations_;
  /// Samples that were taken while a shared server ran for another workload's request.
  std::map<RequestKey, Sample> pending_;
  /// Servers that failed while shared. Each cell then starts its own server, to show which cell is
  /// at fault.
  std::set<std::vector<std::string>> unshared_;
};

}  // namespace kernelgate
