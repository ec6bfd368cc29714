#include "cli/flags.h"

#include "util/error.h"

namespace kernelgate {

void declare_config(Options& options, SuiteOptions& suite) {
  options.option("--config FILE", suite.config, "The suite (default: kernelgate.yaml)");
  options.option("--only GLOB", suite.filter.globs,
                 "Only workloads with this id or name; can be repeated");
  options.option(
      "--target NAME", suite.target,
      "The target, whose tolerances apply and whose name the results get (default: detected)");
  options.option("--set VAR=VALUE", suite.settings, "Set one of the suite's vars; can be repeated");
}

void declare(Options& options, SuiteOptions& suite) {
  declare_config(options, suite);
  options.option("--tag TAG", suite.filter.tags, "Only workloads with this tag; can be repeated");
  options.option("--baselines DIR", suite.baselines, "Where the baselines are");
}

void declare(Options& options, JobOptions& job) {
  declare(options, static_cast<SuiteOptions&>(job));
  options.option("--out DIR", job.out, "Where results and logs go");
  options.number("--seed N", job.seed, 0, "Makes the order of executions repeatable");
  options.flag("--keep-captures", job.keep_captures,
               "Keep the profiler's files in --out, scrubbed of secrets");
  options.choice("--profiler NAME", job.profiler,
                 "The profiler of every workload. For -- COMMAND, the default is rocprofv3 where "
                 "there is a GPU");
  options.flag("-v,--verbose", job.verbose, "Show every command and its environment");
}

void declare(Options& options, BaseOptions& base) {
  options.option("--base-dir DIR", base.dir, "A built checkout of the base");
  options.option("--base-ref REF", base.ref,
                 "Check out and build the merge base with REF when the base is needed");
}

void declare(Options& options, AdHocOptions& ad_hoc) {
  options.trailing(ad_hoc.command);
  options.option("--rate REGEX", ad_hoc.rate,
                 "With -- COMMAND: a pattern around a rate, or around a time with its unit, or "
                 "'wall' (default: guessed)");
}

void declare(Options& options, ChangeFinderOptions& finder) {
  declare_database(options, finder.database);
  options.option("--config FILE", finder.suite.config, "The suite, for its tolerances and renames");
  options.option("--only GLOB", finder.suite.filter.globs, "Only these workloads; can be repeated");
  options.option("--target NAME", finder.suite.target, "Only this target");
  options.option("--pin RELEASE", finder.pin, "Also report drift since this tag, commit or date");
}

void declare(Options& options, WindowOptions& window, const std::string& default_window) {
  options.parsed("--window WINDOW", "all, steady or region:GLOB (default: " + default_window + ")",
                 [&window](const std::string& text) {
                   window.window = Window::parse(text);
                   if (!window.window || window.window->kind == Window::Kind::PerUnit)
                     throw Error("--window {}: expected all, steady or region:GLOB", text);
                 });
  options.number("--skip-iterations N", window.skip, 0, "Leave out the window's first iterations");
  options.choice("--attribution HOW", window.attribution, "How kernels are assigned to regions");
}

void declare_database(Options& options, std::string& database) {
  options.option("--db FILE", database, "The history's database");
}

void declare(Options& options, Top& top) {
  const std::string usage = "--top N";
  options.parsed(usage, fmt::format("Rows per table; 0 for all (default: {})", top.rows),
                 [&top, usage](const std::string& text) {
                   const int rows = whole_number(usage, text, 0);
                   top.rows = top.rows_on_page =
                       rows == 0 ? kEverything : static_cast<size_t>(rows);
                 });
}

}  // namespace kernelgate
