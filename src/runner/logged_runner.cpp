#include "runner/logged_runner.h"

#include "runner/output/results.h"
#include "runner/process/environment.h"
#include "runner/server.h"
#include "util/parsing/numbers.h"
#include "util/secrets.h"
#include "util/text.h"

namespace kernelgate {
namespace {

/// Patterns are looked for in this much of a log's end.
constexpr size_t kSearchedLog = size_t{256} << 20U;

/// Publishes a log and returns its end, unmasked: a metric may stand beside a supposed secret.
std::string publish(const RawLog& log) {
  log.publish();
  // Progress bars and terminals end lines with a carriage return.
  std::string text = read_tail(log.path(), kSearchedLog);
  if (!contains(text, "\r")) return text;
  size_t kept = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\r' || text[i + 1] != '\n') text[kept++] = text[i] == '\r' ? '\n' : text[i];
  }
  text.resize(kept);
  return text;
}

}  // namespace

LoggedRunner::LoggedRunner(InvocationBuilder& invocations, fs::path logs, Announce announce)
    : invocations_(invocations), logs_(std::move(logs)), announce_(std::move(announce)) {}

std::shared_ptr<const RawLog> LoggedRunner::open_log(Invocation& invocation, const Request& request,
                                                     const std::string& label) {
  const fs::path stem = logs_ / safe_relative_path(masked_fully(request.workload->id)) /
                        fmt::format("{}-{}", name_of(request.side), label);
  last_log_ =
      std::make_shared<RawLog>(fmt::format("{}-{}.log", stem.string(), ++log_counts_[stem]));
  invocation.output = last_log_->path();
  if (announce_) announce_(describe(invocation));
  return last_log_;
}

FinishedCommand LoggedRunner::run(Stage stage, const Request& request, const std::string& label,
                                  const CaptureSettings* capturing, Child* server) {
  const Workload& workload = *request.workload;
  Invocation invocation = invocations_.staged(stage, workload, request.side, capturing);
  FinishedCommand finished{.log_file = open_log(invocation, request, label)};
  const fs::path running = invocation.output;
  const bool has_results = stage == Stage::Command && !workload.results.empty();
  const fs::path results =
      has_results ? results_file(workload, invocations_.values(request.side, &workload))
                  : fs::path();
  if (has_results) fs::remove(results);
  if (has_results && workload.prints_results())
    invocation.errors = std::exchange(invocation.output, results);
  {
    finished.boot_time.start = clock_ns(CLOCK_BOOTTIME);
    finished.epoch_time.start = clock_ns(CLOCK_REALTIME);
    Child child(invocation);
    finished.exit = child.wait(server);
    finished.boot_time.end = clock_ns(CLOCK_BOOTTIME);
    finished.epoch_time.end = clock_ns(CLOCK_REALTIME);
    finished.peak_bytes = child.peak_bytes();
  }
  if (invocation.output != running) append_file(running, read_tail(results, kSearchedLog));
  finished.log = publish(*finished.log_file);
  return finished;
}

void LoggedRunner::serve(Execution& execution, const Request& request, const std::string& label,
                         const CaptureSettings* capturing,
                         const std::function<void(Child&)>& run_clients) {
  const Workload& workload = *request.workload;
  const Server& settings = workload.server.value();
  invocations_.set_port(free_port());
  Invocation invocation = invocations_.staged(Stage::Server, workload, request.side, capturing);
  execution.profiled_log = open_log(invocation, request, label + "-server");
  Child server(invocation);
  auto exit =
      wait_until_ready(server, invocation.output, settings,
                       expand(settings.ready_url, invocations_.values(request.side, &workload)));
  if (!exit) {
    run_clients(server);
    exit = server.poll();
    if (exit) exit->description += " while its client ran";
  }
  // Only a server that did its work has a capture worth waiting for.
  const bool graceful = server.stop(exit ? 1 : settings.stop_grace_s);
  for (FinishedCommand& client : execution.commands) client.peak_bytes = server.peak_bytes();
  const std::string log = publish(*execution.profiled_log);
  if (interrupted()) exit = Exit::interruption();
  if (exit) {
    execution.failure = failed_sample("the server", *exit, log);
  } else if (!graceful && capturing != nullptr) {
    execution.failure = failed_sample(Outcome::Error,
                                      fmt::format("the server had to be killed after {}, so its "
                                                  "capture may be incomplete; raise stop_grace",
                                                  format_duration(settings.stop_grace_s)),
                                      log);
  }
}

Execution LoggedRunner::execute(const Request& request, std::span<const Workload* const> workloads,
                                const CaptureSettings* capturing) {
  const std::string label =
      capturing && capturing->probe ? name_of(capturing->probe->probe) : name_of(request.purpose);
  const Stage stage = request.purpose == Purpose::Accuracy ? Stage::Accuracy : Stage::Command;
  Execution execution;
  if (!request.workload->server) {
    execution.profiled_log =
        execution.commands.emplace_back(run(stage, request, label, capturing)).log_file;
    return execution;
  }
  serve(execution, request, label, capturing, [&](Child& server) {
    for (const Workload* workload : workloads) {
      if (server.poll() || interrupted()) return;
      execution.commands.push_back(
          run(stage, {workload, request.side, request.purpose}, label, capturing, &server));
    }
  });
  if (execution.failure || !capturing || workloads.empty()) return execution;
  const auto remote = invocations_.launcher_shell(Stage::Server, *request.workload, request.side);
  const int64_t offset = remote ? remote->clock_offset_ns() : 0;
  for (FinishedCommand& command : execution.commands)
    command.boot_time = {command.boot_time.start + offset, command.boot_time.end + offset};
  return execution;
}

}  // namespace kernelgate
