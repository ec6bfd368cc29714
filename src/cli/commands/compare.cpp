#include "cli/flags.h"
#include "cli/output.h"
#include "cli/program.h"
#include "jobs/compare_run.h"
#include "jobs/out_folder.h"

namespace kernelgate {
namespace {

struct CompareCommand : CompareOptions {
  std::vector<std::string> operands;
  std::string out;
  OutputFormat format = OutputFormat::Text;
};

int compare_sides(CompareCommand& options) {
  const size_t lacking = (options.base.empty() ? 1 : 0) + (options.now.empty() ? 1 : 0);
  if (options.operands.size() != lacking)
    throw Error("compare needs two sides: BASE NEW, or --base and --new once for each execution");
  if (options.base.empty()) options.base = {options.operands.front()};
  if (options.now.empty()) options.now = {options.operands.back()};
  remove_reports(options.out);
  const Report report = run_compare(options);
  return deliver(report, options.format,
                 options.out.empty() ? fs::path() : OutFolder(options.out).path());
}

}  // namespace

void add_compare_command(Options& program) {
  auto [options, values] = program.command(
      "compare", "Give the same verdict offline, for captures, runs, baselines or results",
      "kernelgate compare before/ after/\nkernelgate compare --base a1 --base a2 "
      "--base a3 --new b1 --new b2 --new b3",
      compare_sides);
  options.option("[SIDES]", values.operands, "BASE NEW");
  options.option("--base PATH", values.base,
                 "One execution of the base; repeat the option to pool several");
  options.option("--new PATH", values.now,
                 "One execution of the new side; repeat the option to pool several");
  declare(options, values.window, "every phase");
  declare_config(options, values.suite);
  options.option("--out DIR", values.out, "Also write the report there, in every format");
  declare_report_format(options, values.format);
}

}  // namespace kernelgate
