#include "jobs/ad_hoc.h"

#include "config/load.h"
#include "jobs/console.h"
#include "runner/process/environment.h"
#include "runner/setup/guess.h"
#include "runner/setup/project.h"
#include "util/parsing/regex.h"

namespace kernelgate {

namespace {

Suite ad_hoc_suite(const AdHocOptions& options, const SuiteOptions& suite_options) {
  Workload workload;
  workload.id = workload.name = fs::path(options.command.front()).filename();
  workload.command = literal_command(options.command);
  workload.profiler = suite_options.profiler.value_or(
      detected_arch().empty() ? Profiler::None : Profiler::Rocprofv3);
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

}  // namespace

Plan plan_for(const AdHocOptions& options, const SuiteOptions& suite) {
  if (!options.command.empty()) return make_plan(ad_hoc_suite(options, suite), suite);
  if (options.rate) throw Error("--rate goes with -- COMMAND; a suite has its own key for it");
  return load_plan(suite);
}

std::optional<std::string> guess_base_build(const AdHocOptions& options, BaseSettings& base,
                                            const Repository& repository) {
  const ProjectBuild build = guess_build(options.command);
  const auto program = find_program(options.command.front(), fs::current_path(), own_environment());
  const bool runs_built_program =
      program && is_within(program->lexically_normal(), fs::current_path()) &&
      !is_python_environment(program->parent_path().parent_path()) && !repository.tracks(*program);
  if (build.script.empty() || build.script == kNothingToBuild ||
      !(build.is_needed || runs_built_program))
    return std::nullopt;
  base.build = literal_script(build.script);
  base.env.insert(build.env.begin(), build.env.end());
  return fmt::format("The base's build was guessed to be `{}`. `--build SCRIPT` gives another.",
                     build.script);
}

std::optional<std::string> guess_rate(Workload& workload, Runner& runner, bool has_base) {
  constexpr size_t kSearched = size_t{16} << 20U;
  const auto works_on = [&](Side side) {
    return runner.execute({&workload, side, timing_purposes(workload).front()}).ok();
  };
  if (!(has_base && works_on(Side::Base)) && !works_on(Side::New)) return std::nullopt;
  const Guess guess = guess_figures(read_tail(runner.last_log()->path(), kSearched));
  workload.metrics = guess.metrics;
  if (guess.metrics.empty()) workload.results = kWholeOutput;
  const std::string note = fmt::format(
      "{} Judged by {}. `--rate REGEX`, or a suite from `kernelgate init`, chooses other figures.",
      guess.is_duration() ? "⚠️" : "ℹ️", guess.description);
  if (guess.is_duration()) tell(note);
  return note;
}

}  // namespace kernelgate
