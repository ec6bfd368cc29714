#include "cli/flags.h"
#include "cli/output.h"
#include "cli/program.h"
#include "jobs/bisect_run.h"
#include "report/views/views.h"
#include "store/json/history_json.h"

namespace kernelgate {
namespace {

struct BisectCommand : BisectOptions {
  OutputFormat format = OutputFormat::Text;
};

int show_bisection(const BisectCommand& options) {
  const Bisection found = run_bisect(options);
  print(options.format == OutputFormat::Json ? bisection_json(found)
                                             : render(bisection_document(found), options.format));
  return found.suspects.size() == 1 ? kPassed : kInconclusive;
}

}  // namespace

void add_bisect_command(Options& program) {
  auto [options, values] =
      program.command("bisect", "Find the commit that slowed or broke one workload",
                      "kernelgate bisect v2.0 main --only resnet50/batch=64", show_bisection);
  options.option("GOOD", values.good, "An older commit that is fast");
  options.option("BAD", values.bad, "A later commit that is slow");
  declare(options, values.job);
  options.choice("--find WHAT", values.sought,
                 "What to look for (default: what the bad commit shows)");
  options.option("--kernel GLOB", values.kernel, "Judge by the kernels with this in their name");
  options.option("--tolerance PERCENT", values.tolerance,
                 "Replaces the suite's tolerance; half the slowdown is a good choice");
  options.option("--build SCRIPT", values.build, "Builds a commit, in place of base.build");
  options.flag("--resume", values.resume, "Continue the interrupted search in --out");
  declare_format(options, values.format);
}

}  // namespace kernelgate
