#pragma once

#include <map>
#include <optional>
#include <string>

#include "model/run.h"
#include "runner/gpu_turn.h"
#include "runner/process.h"
#include "runner/rocprofv3.h"

namespace kernelgate {

struct RunnerSettings {
  fs::path root;  ///< The new side's checkout.
  fs::path out;   ///< Gets the logs, and holds scratch files and captures while they are needed.
  StringMap vars;
  Target target;
  StringMap base_env;
  double gpu_wait_s = 0;
  bool verbose = false;  ///< Announce every command.
  bool keep_captures = false;
  Announce announce = [](const std::string&) {};
};

/// Turns requests into samples, by running commands.
class Runner {
 public:
  explicit Runner(RunnerSettings settings);

  /// Must come before any request for the base side.
  void set_base(const fs::path& root) { base_root_ = root; }

  /// Makes another commit the new side. It was built as a base is, and runs as one does.
  void set_built_new(const fs::path& root);

  /// A failure of the workload or the runner is a sample too.
  Sample execute(const Request& request);

  /// Runs the workload under a probe, and leaves the capture in `folder`. The sample has no
  /// figures.
  Sample probe(const Request& request, const ProbeSettings& probe, const fs::path& folder);

  /// How one of a workload's commands runs on one side; or, with no workload, one of the suite's.
  [[nodiscard]] Invocation invocation(const Command& command, Side side,
                                      const Workload* workload = nullptr) const;

  /// Throws RunnerFault if there is none.
  [[nodiscard]] fs::path profiler_of(const Workload& workload, const StringMap& environment) const;

  /// The target, its GPU and the ROCm version.
  [[nodiscard]] Origin machine(const std::vector<Workload>& workloads) const;

  /// A folder that lasts as long as the runner, and whose path rocprofv3 takes literally.
  [[nodiscard]] const fs::path& work() const { return work_.path(); }
  [[nodiscard]] const fs::path& last_log() const { return last_log_; }

 private:
  struct Finished {
    Exit exit;
    std::string log;
  };

  [[nodiscard]] StringMap values(Side side, const Workload* workload) const;
  [[nodiscard]] std::optional<Gpu> gpu_for(const StringMap& environment) const;

  /// Takes a turn on the GPU and prepares the workload, around `action`.
  Sample when_ready(const Request& request, const std::function<Sample()>& action);
  Sample prepare(const Request& request);
  Sample measure(const Request& request);
  Finished run_workload(const Request& request, const fs::path& capture,
                        const std::optional<ProbeSettings>& probe);
  Finished run_logged(Invocation invocation, const Request& request, std::string_view step);
  void keep_capture(const Request& request, const fs::path& capture) const;

  RunnerSettings settings_;
  TempDir work_;
  std::vector<Gpu> gpus_;
  fs::path new_root_ = settings_.root;
  fs::path base_root_;
  fs::path last_log_;
  std::map<fs::path, Rocprofv3> profilers_;
  std::map<std::pair<std::string, Side>, int> preparations_;
  std::map<fs::path, int> log_counts_;
};

/// The architecture of the GPU that a program started from here would use; empty if there is none.
std::string detected_arch();

}  // namespace kernelgate
