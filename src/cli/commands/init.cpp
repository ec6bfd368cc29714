#include <memory>

#include "cli/output.h"
#include "cli/program.h"
#include "jobs/plan.h"
#include "report/generated/starter_files.h"
#include "runner/git/repository.h"
#include "runner/setup/trial_run.h"
#include "util/error.h"
#include "util/secrets.h"
#include "util/text.h"

namespace kernelgate {
namespace {

struct InitOptions {
  SuiteOptions suite;
  std::optional<std::string> build;
  std::vector<std::string> command;
};

bool is_taken(const fs::path& path) {
  return fs::exists(fs::symlink_status(path));
}

std::string build_text(const std::string& script) {
  if (script == kNothingToBuild) return "none needed; the base runs its own Python source";
  return script.empty() ? "none found; set base.build if there is one" : script;
}

std::string findings(const Starter& starter) {
  return fmt::format(
      "Gated on: {}\nProfiler: {}{}\nBuild:    {}\n", starter.guess.description,
      name_of(starter.profiler),
      starter.profiler == Profiler::None ? " (" + starter.why_not_rocprofv3 + ")" : "",
      build_text(starter.build.script));
}

/// A suite is committed, so each argument with a secret becomes a variable. Returns their names.
std::vector<std::string> take_out_secrets(std::vector<std::string>& command) {
  std::vector<std::string> names;
  for (std::string& word : command) {
    if (masked(word) != word)
      word = "{" + names.emplace_back(fmt::format("argument_{}", names.size() + 1)) + "}";
  }
  return names;
}

int run_init(const InitOptions& options) {
  const fs::path suite = options.suite.config_path();
  const auto repository = Repository::at(fs::current_path());
  const fs::path folder = repository ? repository->prefix() : fs::path();
  const fs::path workflow =
      fs::path(".github/workflows/kernelgate.yml").lexically_proximate(folder / ".");
  StringMap inputs;
  if (!folder.empty()) inputs["working-directory"] = folder;
  if (options.suite.config) inputs["config"] = suite;
  if (options.command.empty()) throw Error("name the workload: kernelgate init -- COMMAND");
  if (is_taken(suite))
    throw Error("{} exists; add the workload there, or name another file with --config",
                suite.string());
  tell("running " + shell_line(options.command));
  Starter starter = try_command(options.command);
  if (options.build) starter.build = {masked(*options.build)};

  const auto variables = take_out_secrets(starter.command);
  write_file(
      suite,
      starter_suite(starter) +
          (variables.empty() ? "" : "\nvars: {" + join(variables, ": null, ") + ": null}\n"));
  std::string written = fmt::format("\nWrote {}.\n", suite.string());
  for (const std::string& name : variables)
    written += fmt::format("An argument holds a secret; give it with --set {}=ARGUMENT.\n", name);
  if (is_taken(workflow)) {
    written += fmt::format("Left {} as it is.\n", workflow.string());
  } else {
    write_file(workflow, starter_workflow(starter, inputs));
    written += fmt::format("Wrote {}; put in your runner's labels and the action's repository.\n",
                           workflow.string());
  }
  std::string flags = options.suite.config ? " --config " + shell_quote(suite.string()) : "";
  for (const std::string& name : variables) flags += fmt::format(" --set {}=...", name);
  print(findings(starter) + written +
        fmt::format("\nNext:\n  kernelgate baseline update{0}\n  kernelgate check{0}\n", flags));
  return kPassed;
}

}  // namespace

void add_init_command(Options& program) {
  const auto values = std::make_shared<InitOptions>();
  Options options = program.command(
      "init", "Try a command, and write a suite and a workflow for it",
      "kernelgate init -- python3 benchmark.py --batch 64", [values] { return run_init(*values); });
  options.option("--config FILE", values->suite.config,
                 "The suite to write (default: kernelgate.yaml)");
  options.option("--build SCRIPT", values->build, "What builds the project (default: guessed)");
  options.trailing(values->command);
}

}  // namespace kernelgate
