#include <memory>

#include "cli/program.h"
#include "cli/recording.h"

namespace kernelgate {

void add_run_command(Options& program) {
  const auto values = std::make_shared<RecordingOptions>();
  Options options = program.command(
      "run", "Measure only, and write run.json", "kernelgate run --tag nightly --out results",
      [values] {
        const Plan plan = load_plan(values->context);
        const Run run = record_run(*values, plan);
        return show_recorded(run, baselines_in(run, plan.suite.policy), values->format);
      });
  values->declare(options);
}

}  // namespace kernelgate
