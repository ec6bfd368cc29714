#include "cli/flags.h"
#include "cli/output.h"
#include "cli/program.h"
#include "jobs/code_run.h"

namespace kernelgate {
namespace {

struct CodeCommand : CodeOptions {
  std::optional<std::string> out;
  OutputFormat format = OutputFormat::Text;
};

int compare_builds(CodeCommand& command) {
  // Building a base needs a folder for its log.
  if (!command.out && command.names_both_sides())
    return deliver(run_code(command), command.format, {});
  command.job.out = command.out.value_or(command.job.out);
  remove_reports(command.job.out);
  const Report report = run_code(command);
  return deliver(report, command.format, OutFolder(command.job.out).path());
}

}  // namespace

void add_code_command(Options& program) {
  auto [options, values] =
      program.command("code", "Compare the kernels' machine code in two builds, with no GPU",
                      "kernelgate code old/libops.so new/libops.so\n"
                      "kernelgate code --base-ref main --build make build/libops.so",
                      compare_builds);
  options.option("[PATHS]", values.paths,
                 "BASE NEW, each a file or a folder. With a base: the checkout's built files "
                 "(default: the suite's `code`)");
  options.option("--arch GLOB", values.archs, "Only this architecture; can be repeated");
  declare(options, values.base);
  options.option("--build SCRIPT", values.build, "Builds the base, in place of base.build");
  options.flag("--rules-from-base", values.rules_from_base,
               "Take the tolerances from the base's suite");
  options.option("--config FILE", values.job.config, "The suite (default: kernelgate.yaml)");
  options.option("--target NAME", values.job.target,
                 "The target whose `env` the base is built with");
  options.option("--set VAR=VALUE", values.job.settings,
                 "Set one of the suite's vars; can be repeated");
  options.option("--out DIR", values.out,
                 "Also write the report there, in every format (default with a base: "
                 "kernelgate-out)");
  declare_report_format(options, values.format);
}

}  // namespace kernelgate
