#include "cli/program.h"
#include "cli/recording_command.h"

namespace kernelgate {

void add_run_command(Options& program) {
  auto [options, values] = program.command(
      "run", "Measure only, and write run.json", "kernelgate run --tag nightly --out results",
      +[](const RecordingCommand& command) {
        const Plan plan = load_plan(command.job);
        const Run run = record_run(command, plan);
        return show_recorded(run, baselines_in(run, plan.suite.policy), command.format);
      });
  declare(options, values);
}

}  // namespace kernelgate
