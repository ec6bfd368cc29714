#include "cli/flags.h"
#include "cli/output.h"
#include "cli/program.h"
#include "jobs/compare_run.h"
#include "jobs/out_folder.h"
#include "util/parsing/csv.h"

namespace kernelgate {
namespace {

struct CompareCommand : CompareOptions {
  std::vector<std::string> operands;
  std::vector<std::string> keys;
  std::vector<std::string> values;
  std::string out;
  OutputFormat format = OutputFormat::Text;
};

std::vector<std::string> columns_in(const std::vector<std::string>& arguments) {
  std::vector<std::string> columns;
  for (const std::string& argument : arguments) {
    for (const auto column : split_fields(argument, ',')) {
      if (!column.empty()) columns.emplace_back(column);
    }
  }
  return columns;
}

int compare_sides(CompareCommand& options) {
  options.rows.keys = columns_in(options.keys);
  for (const std::string& column : columns_in(options.values))
    options.rows.values.push_back({column});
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
  options.option("--key COLUMNS", values.keys,
                 "In a table: the columns that tell rows apart, with commas between them");
  options.option("--value COLUMNS", values.values,
                 "In a table: the columns that hold measurements");
  options.choice("--better WAY", values.rows.better,
                 "In a table: whether higher or lower values are better");
  declare(options, values.window, "every phase");
  declare_config(options, values.suite);
  options.option("--out DIR", values.out, "Also write the report there, in every format");
  declare_report_format(options, values.format);
}

}  // namespace kernelgate
