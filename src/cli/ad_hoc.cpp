#include "cli/ad_hoc.h"

#include "config/load.h"
#include "config/workload.h"

#include "runner/git/wrong_build.h"
#include "runner/setup/guess.h"
#include "util/parsing/regex.h"

namespace kernelgate {

void AdHocOptions::declare(Options& options) {
  options.trailing(command);
  options.option("--rate REGEX", rate,
                 "With -- COMMAND: a pattern around a rate, or around a time with its unit, or "
                 "'wall' (default: guessed)");
  options.choice("--profiler NAME", profiler, names_of<Profiler>(),
                 "With -- COMMAND; rocprofv3 where there is a GPU");
}

Suite ad_hoc_suite(const AdHocOptions& options, const SuiteOptions& suite_options) {
  Workload workload;
  workload.id = workload.name = fs::path(options.command.front()).filename();
  workload.command = portable_command(options.command);
  workload.profiler = enum_named<Profiler>(options.profiler)
                          .value_or(detected_arch().empty() ? Profiler::None : Profiler::Rocprofv3);
  if (workload.profiler == Profiler::Files) workload.profiling = Profiling::Combined;
  workload.metrics = {{"time", "s", Better::Lower, ""}};
  if (options.rate && *options.rate != "wall") {
    if (Regex(*options.rate).groups() != 1)
      throw Error("--rate {}: needs one group in parentheses, around the number", *options.rate);
    workload.metrics = {
        {"rate", "", direction_in_pattern(*options.rate).value_or(Better::Higher), *options.rate}};
  }
  workload.definition = definition_of(workload);

  Suite suite = suite_options.has_suite()
                    ? load_suite(suite_options.config_path(), suite_options.settings)
                    : Suite{};
  suite.workloads = {workload};
  suite.control.reset();
  return suite;
}

std::string guess_rate(Workload& workload, Runner& runner) {
  constexpr size_t kSearched = size_t{1} << 20U;
  if (!runner.execute({&workload, Side::New, timing_purposes(workload).front()}).ok()) return "";
  workload.metrics = guess_metrics(read_tail(runner.last_log(), kSearched));
  return fmt::format("Judged by {}. `--rate REGEX` chooses another figure.",
                     describe_guess(workload.metrics));
}

}  // namespace kernelgate
