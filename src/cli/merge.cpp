#include <memory>

#include "capture/file_groups.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "gate/shards.h"
#include "store/documents.h"

namespace kernelgate {
namespace {

struct MergeOptions {
  std::vector<std::string> reports;
  std::vector<std::string> targets;
  std::string out = "kernelgate-out";
  std::string format = "text";
};

int run_merge(const MergeOptions& options) {
  std::vector<Report> reports;
  for (const fs::path path : options.reports) {
    for (const fs::path& file : files_under(path)) {
      if (file == path || file.filename() == "report.json") reports.push_back(read_report(file));
    }
  }
  Report merged = merge(reports, options.targets);
  if (reports.empty()) merged.notes.emplace_back("No shard reported.");
  return deliver(merged, options.format, prepare_out(options.out));
}

}  // namespace

void add_merge_command(Options& program) {
  const auto values = std::make_shared<MergeOptions>();
  Options options = program.command("merge", "Join the reports of shards and targets",
                                    "kernelgate merge artifacts/ --target mi300x --target mi250",
                                    [values] { return run_merge(*values); });
  options.option("REPORT", values->reports, "A report.json, or a folder to search for them");
  options.option("--target NAME", values->targets,
                 "A target that must have reported; can be repeated");
  options.option("--out DIR", values->out, "Where the joined report goes");
  add_report_format(options, values->format);
}

}  // namespace kernelgate
