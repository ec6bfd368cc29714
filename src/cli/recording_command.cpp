#include "cli/recording_command.h"

#include "cli/flags.h"
#include "gate/baselines/measure_run.h"
#include "report/views/views.h"
#include "store/documents.h"

namespace kernelgate {

void declare(Options& options, RecordingCommand& command) {
  declare(options, command.job);
  options.number(
      "--executions N", command.executions, 1,
      fmt::format("Executions of each workload (default: {} to {}, as its noise calls for)",
                  kFewestRecorded, kMostRecorded));
  options.number(
      "--preparations N", command.preparations, 1,
      "Run `prepare` before only the first N rounds (default: all, to outvote an unlucky tuning)");
  declare_format(options, command.format);
}

int show_recorded(const Run& run, const std::vector<Baseline>& baselines, OutputFormat format) {
  print(format == OutputFormat::Json ? run_json(run)
                                     : render(baselines_document(baselines), format));
  const auto was_measured = [](const Baseline& baseline) {
    return baseline.typical.ok() && baseline.id != kControlId;
  };
  const auto runner_failed = [](const WorkloadRun& workload) {
    return obstacle_to_baseline(workload).value_or(Sample{}).outcome == Outcome::Unavailable;
  };
  return run.complete && std::ranges::any_of(baselines, was_measured) &&
                 std::ranges::none_of(run.workloads, runner_failed)
             ? kPassed
             : kInconclusive;
}

}  // namespace kernelgate
