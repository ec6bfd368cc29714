#pragma once

#include <span>

#include "runner/gpu/gpu_turn.h"
#include "runner/invocation_builder.h"

namespace kernelgate {

/// A command that has ended.
struct FinishedCommand {
  Exit exit;
  fs::path log_file;
  std::string log;      ///< Its end, with secrets masked.
  Interval boot_time;   ///< When it ran, by the clock that rocprofv3 uses.
  Interval epoch_time;  ///< And by the one that others do.
};

/// One start of a workload's server, if it has one, and of each command that ran against it.
struct Execution {
  std::optional<Sample> failure;          ///< Of the server, which then holds for all.
  std::vector<FinishedCommand> commands;  ///< Otherwise one for each workload.
  fs::path profiled_log;
};

/// Runs commands, each with a log of its own.
class LoggedRunner {
 public:
  /// `announce` gets every command line.
  LoggedRunner(InvocationBuilder& invocations, fs::path logs, Announce announce);

  /// Throws RunnerFault, as does `execute`.
  FinishedCommand run(Stage stage, const Request& request, const std::string& label,
                      const CaptureSettings* capturing = nullptr, Child* server = nullptr);

  /// The request's workload is the first of `workloads`, which share its server.
  Execution execute(const Request& request, std::span<const Workload* const> workloads,
                    const CaptureSettings* capturing);

  [[nodiscard]] const fs::path& last_log() const { return last_log_; }

 private:
  /// Points the invocation at a log that no one is to read until it is published.
  fs::path open_log(Invocation& invocation, const Request& request, const std::string& label);
  void serve(Execution& execution, const Request& request, const std::string& label,
             const CaptureSettings* capturing, const std::function<void(Child&)>& run_clients);

  InvocationBuilder& invocations_;
  fs::path logs_;
  Announce announce_;
  fs::path last_log_;
  std::map<fs::path, int> log_counts_;
};

}  // namespace kernelgate
