#include "report/generated/starter_files.h"

#include <fmt/format.h>

#include "util/parsing/json_document.h"
#include "util/parsing/regex.h"
#include "util/text.h"

namespace kernelgate {
namespace {

constexpr std::string_view kStarterSuite =
    R"(# What kernelgate measures. docs/configuration.md in the manual explains every key.
version: 1

# How to build another commit. With a build, a suspect is measured in turns with the base, so that a
# busy GPU or an old baseline cannot turn the check red.
{base}

# These are the defaults. A kernel is red if it is slower by `kernel`, and that costs `impact` of all
# kernel time.
tolerances:
  - {{rate: 3%, kernel: 5%, impact: 1%}}

budget: {{reds: 3}} # After three reds, the other suspects are listed without being confirmed.
accept: {{trailer: true}} # A line in a commit message can accept an intended slowdown.

workloads:
  - name: {name}
    command: [{command}]
    profiler: {profiler} # rocprofv3, onednn, files or none. With none, no kernel is named.
    profiling: {profiling} # With auto, one profiled execution screens both the kernels and the rate.
    # code: build # The built files. A red then says what happened to its kernel's machine code.
    # paths_ignore: [docs, "**.md"] # A change to only these files skips the workload.
    {rate}
    # matrix: {{batch: [1, 64]}} # One workload for each value; write "{{batch}}" in the command.
    # accuracy: {{command: [python3, verify.py], pass: PASSED, fail: FAILED}}
)";

std::string yaml_text(const std::string& text) {
  static const Regex kPlain(R"(\A(--?)?[\w./][\w./=-]*\z)");
  static const Regex kOneLine(R"(\A[ -~]*\z)");
  if (kPlain.found_in(text) && lowercase(text) != "null") return text;
  return kOneLine.found_in(text) ? "'" + replace_all(text, "'", "''") + "'" : json_quote(text);
}

std::string metric_text(const Metric& metric) {
  return fmt::format("{{regex: {}{}, better: {}}}", yaml_text(metric.regex),
                     metric.unit.empty() ? "" : ", unit: " + yaml_text(metric.unit),
                     name_of(metric.better));
}

std::string metric_lines(const std::vector<Metric>& metrics) {
  if (metrics.empty())
    return "results: {} # Each row of the output is judged by itself. docs/results.md names the "
           "columns.";
  if (metrics[0].regex == kMigraphxRate) return "rate: migraphx";
  if (metrics[0].regex.empty())
    return R"(rate: wall # The command's duration. For a printed rate, use {regex: 'Rate: (\S+)'}.)";
  if (metrics.size() == 1) return "rate: " + metric_text(metrics[0]);
  std::string lines = "metrics: # Remove the metrics that should not gate.";
  for (const Metric& metric : metrics)
    lines += fmt::format("\n      {}: {}", yaml_text(metric.name), metric_text(metric));
  return lines;
}

std::string base_lines(const ProjectBuild& build) {
  if (build.script.empty()) return "# base:\n#   build: make";
  std::string lines = build.script == kNothingToBuild
                          ? "base:\n  build: 'true' # Nothing to build. Do not install here: both "
                            "sides share one Python."
                          : "base:\n  build: " + yaml_text(literal_script(build.script).text());
  if (!build.env.empty()) lines += "\n  env:";
  for (const auto& [name, value] : build.env)
    lines += fmt::format("\n    {}: {}", name, yaml_text(value));
  return lines;
}

}  // namespace

std::string starter_suite(const Starter& starter) {
  std::vector<std::string> words;
  std::ranges::transform(starter.command, std::back_inserter(words), yaml_text);
  return fmt::format(
      kStarterSuite, fmt::arg("base", base_lines(starter.build)),
      fmt::arg("name", yaml_text(starter.name)), fmt::arg("command", join(words, ", ")),
      fmt::arg("profiler", name_of(starter.profiler)),
      // A command that writes its own capture may not run without doing so.
      fmt::arg("profiling", name_of(starter.profiler == Profiler::Files ? Profiling::Combined
                                                                        : Profiling::Auto)),
      fmt::arg("rate", metric_lines(starter.guess.metrics)));
}

std::string starter_workflow(const Starter& starter, const StringMap& inputs) {
  static const StringMap kFiles{
#include "workflow_files.inc"
  };
  std::string build = starter.build.install.empty() ? starter.build.script : starter.build.install;
  const bool has_build = !build.empty() && build != kNothingToBuild;
  if (inputs.contains("working-directory"))
    build = fmt::format("cd {} && {}", shell_quote(inputs.at("working-directory")), build);
  std::string workflow = replace_all(kFiles.at("gate.yml"), "- run: scripts/build.sh",
                                     has_build ? "- run: " + yaml_text(build) : "# - run: make");
  for (const auto& [name, value] : inputs)
    workflow += fmt::format("          {}: {}\n", name, yaml_text(value));
  return workflow;
}

}  // namespace kernelgate
