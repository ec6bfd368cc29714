#pragma once

#include <span>

#include "runner/gpu/gpu_turn.h"
#include "runner/invocation_builder.h"
#include "runner/process/publish.h"

namespace kernelgate {

/// A command that has ended.
struct FinishedCommand {
  Exit exit;
  std::shared_ptr<const RawLog> log_file;
  std::string log;                   ///< The end of the log, as the command wrote it.
  Interval boot_time;                ///< When the command ran, by rocprofv3's clock.
  Interval epoch_time;               ///< When the command ran, by the clock of other profilers.
  std::optional<double> peak_bytes;  ///< Of the command, or of its server.
};

/// One start of a workload's server, if there is a server, and of each command that ran against the
/// server.
struct Execution {
  std::optional<Sample> failure;  ///< The server's failure, which counts for every workload.
  std::vector<FinishedCommand> commands;  ///< Without a failure, one command for each workload.
  std::shared_ptr<const RawLog> profiled_log;
};

/// Runs commands, each with a log of its own.
class LoggedRunner {
 public:
  /// `announce` gets every command line.
  LoggedRunner(InvocationBuilder& invocations, fs::path logs, Announce announce);

  /// Runs one stage of a workload. Throws RunnerFault.
  FinishedCommand run(Stage stage, const Request& request, const std::string& label,
                      const CaptureSettings* capturing = nullptr, Child* server = nullptr);

  /// Runs `workloads`, which share one server. The request's workload comes first. Throws
  /// RunnerFault.
  Execution execute(const Request& request, std::span<const Workload* const> workloads,
                    const CaptureSettings* capturing);

  [[nodiscard]] const RawLog* last_log() const { return last_log_.get(); }

 private:
  /// Sends the invocation's output to a new log.
  std::shared_ptr<const RawLog> open_log(Invocation& invocation, const Request& request,
                                         const std::string& label);
  void serve(Execution& execution, const Request& request, const std::string& label,
             const CaptureSettings* capturing, const std::function<void(Child&)>& run_clients);

  InvocationBuilder& invocations_;
  fs::path logs_;
  Announce announce_;
  std::shared_ptr<const RawLog> last_log_;
  std::map<fs::path, int> log_counts_;
};

}  // namespace kernelgate
