#include "cli/flags.h"
#include "cli/output.h"
#include "cli/program.h"
#include "config/load.h"
#include "gate/rules.h"
#include "jobs/plan.h"
#include "report/views/views.h"
#include "store/documents.h"

namespace kernelgate {
namespace {

struct ListOptions {
  SuiteOptions suite;
  OutputFormat format = OutputFormat::Text;
};

int run_list(const ListOptions& options) {
  // A matrix is planned on a machine that is none of the targets.
  const Suite suite = load_suite(options.suite.config_path(), options.suite.settings);
  const auto workloads = select_workloads(suite, options.suite.filter);
  for (const auto& note : idle_rules(suite)) tell(note);
  for (const auto& warning : matrix_secret_warnings(suite)) tell(warning);
  print(options.format == OutputFormat::Json ? workloads_json(workloads)
                                             : render(list_document(workloads), options.format));
  return kPassed;
}

}  // namespace

void add_list_command(Options& program) {
  auto [options, values] = program.command("list", "Check the suite and list its workloads",
                                           "kernelgate list --tag pr --format json", run_list);
  declare(options, values.suite);
  declare_format(options, values.format);
}

}  // namespace kernelgate
