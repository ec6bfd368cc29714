#include <memory>

#include "cli/output.h"
#include "cli/program.h"
#include "cli/selection.h"
#include "config/load.h"
#include "gate/rules.h"
#include "report/views/list_view.h"
#include "store/documents.h"

namespace kernelgate {
namespace {

struct ListOptions {
  SuiteOptions suite;
  std::string format = "text";
};

int run_list(const ListOptions& options) {
  // A matrix is planned on a machine that is none of the targets.
  const Suite suite = load_suite(options.suite.config_path(), options.suite.settings);
  const auto workloads = select_workloads(suite, options.suite.filter);
  for (const auto& note : idle_rules(suite)) tell(note);
  print(options.format == "json" ? workloads_json(workloads)
                                 : render(list_document(workloads), options.format));
  return kPassed;
}

}  // namespace

void add_list_command(Options& program) {
  const auto values = std::make_shared<ListOptions>();
  Options options = program.command("list", "Check the suite and list its workloads",
                                    "kernelgate list --tag pr --format json",
                                    [values] { return run_list(*values); });
  values->suite.declare(options);
  options.choice("--format NAME", values->format, {"text", "markdown", "json"}, "What to print");
}

}  // namespace kernelgate
