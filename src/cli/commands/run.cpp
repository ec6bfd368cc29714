#include <memory>

#include "cli/program.h"
#include "cli/recording_command.h"

namespace kernelgate {

void add_run_command(Options& program) {
  const auto values = std::make_shared<RecordingCommand>();
  Options options = program.command(
      "run", "Measure only, and write run.json", "kernelgate run --tag nightly --out results",
      [values] {
        const Plan plan = load_plan(values->job);
        const Run run = record_run(*values, plan);
        return show_recorded(run, baselines_in(run, plan.suite.policy), values->format);
      });
  declare(options, *values);
}

}  // namespace kernelgate
