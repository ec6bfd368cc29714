#include "capture/file_groups.h"
#include "cli/actions.h"
#include "cli/output.h"
#include "cli/program.h"
#include "gate/check/shards.h"
#include "jobs/out_folder.h"
#include "runner/process/environment.h"
#include "store/documents.h"
#include "util/error.h"

namespace kernelgate {
namespace {

struct MergeOptions {
  std::vector<std::string> reports;
  std::vector<std::string> targets;
  std::string out = "kernelgate-out";
  OutputFormat format = OutputFormat::Text;
};

std::vector<fs::path> report_files(const MergeOptions& options) {
  std::vector<fs::path> files;
  std::error_code unknown;
  for (const fs::path path : options.reports) {
    for (const fs::path& file : files_under(path)) {
      const bool is_own = !fs::equivalent(path, options.out, unknown) &&
                          fs::equivalent(file.parent_path(), options.out, unknown);
      if (file == path || (file.filename() == "report.json" && !is_own)) files.push_back(file);
    }
  }
  return files;
}

/// Each target, and each workload that a shard says is elsewhere, costs far more than its bytes.
void refuse_too_many(const std::vector<Report>& reports) {
  constexpr size_t kMostOwed = 50'000;
  std::set<std::string_view> targets;
  std::set<std::pair<std::string_view, std::string_view>> owed;
  for (const Report& report : reports) {
    targets.insert(report.origin.target);
    for (const WorkloadResult& workload : report.workloads) targets.insert(workload.target);
    if (!report.shard) continue;
    for (const std::string& id : report.shard->elsewhere) owed.emplace(report.origin.target, id);
  }
  if (std::ssize(targets) > kMostShards || owed.size() > kMostOwed)
    throw Error(
        "refused: the reports together name more than {} targets, or {} workloads of other shards",
        kMostShards, kMostOwed);
}

/// Reports that are too large together are each cut to a share, so that they fit in memory.
std::vector<Report> read_reports(const std::vector<fs::path>& files, const ActionsEvent& event) {
  constexpr size_t kMostBytes = 4 * kLargestReport;
  std::vector<Report> reports;
  size_t bytes = 0;
  size_t all_bytes = 0;
  for (const fs::path& file : files) all_bytes += fs::file_size(file);
  for (const fs::path& file : files) {
    const size_t sharing = all_bytes > kMostBytes ? files.size() - reports.size() : 1;
    Report& report = reports.emplace_back(read_report(file));
    refuse_if_forged(report, event);
    bytes += cut_report(report, (kMostBytes - bytes) / sharing);
    if (bytes > kMostBytes)
      throw Error("refused: even without details, the reports together are larger than {} MB",
                  kMostBytes >> 20U);
  }
  refuse_too_many(reports);
  limit_remarks(reports);
  return reports;
}

int run_merge(const MergeOptions& options) {
  const ActionsEvent event = read_event(own_environment());
  const std::vector<Report> reports = read_reports(report_files(options), event);
  Report merged = merge(reports, options.targets);
  if (reports.empty()) {
    merged.head_commit = event.head_commit;
    merged.notes.emplace_back("Nothing was reported. Did the jobs that measure fail before that?");
  }
  return deliver(merged, options.format, OutFolder(options.out).path());
}

}  // namespace

void add_merge_command(Options& program) {
  auto [options, values] =
      program.command("merge", "Join the reports of shards and targets",
                      "kernelgate merge artifacts/ --target mi300x --target mi250", run_merge);
  options.option("REPORT", values.reports, "A report.json, or a folder to search for them");
  options.option("--target NAME", values.targets,
                 "A target that must have reported; can be repeated");
  options.option("--out DIR", values.out, "Where the joined report goes");
  declare_report_format(options, values.format);
}

}  // namespace kernelgate
