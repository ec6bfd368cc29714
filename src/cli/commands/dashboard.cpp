#include "report/dashboard/dashboard.h"

#include "cli/flags.h"
#include "cli/output.h"
#include "cli/program.h"
#include "history/incidents.h"
#include "jobs/change_finder.h"
#include "store/json/history_json.h"

namespace kernelgate {
namespace {

struct DashboardOptions {
  ChangeFinderOptions finder;
  std::string out = "kernelgate-site";
};

int write_dashboard(const DashboardOptions& options) {
  ChangeFinder finder(options.finder);
  const fs::path out = options.out;
  const fs::path data = out / "kernelgate-data";
  if (fs::exists(out / "index.html") && !fs::exists(data))
    throw Error("--out {}: another site is there; name a folder of its own", options.out);
  fs::remove_all(data);
  const auto write_data = [&](const std::string& name, const std::string& json) {
    write_derived_file(data / (name + ".js"),
                       fmt::format("kernelgateData[\"{}\"] = {}", name, json));
  };

  Overview overview{finder.history().repository(), finder.latest()};
  std::vector<Change> setbacks;
  for (const WorkloadKey& workload : finder.workloads()) {
    WorkloadPage page = finder.study(workload);
    if (page.timeline.points.empty()) continue;
    page.kernels = finder.history().kernels(page.timeline);
    for (size_t i = 0; i < page.timeline.points.size(); ++i)
      page.environment_changes.push_back(environment_changes(page.timeline, i));
    if (overview.targets.empty() || overview.targets.back().name != workload.target)
      overview.targets.push_back({workload.target, {}, finder.history().health(workload.target)});
    write_data(overview.targets.back().workloads.emplace_back(overview_row(page)).page,
               page_json(page));
    std::ranges::move(page.setbacks, std::back_inserter(setbacks));
  }
  auto incidents = incidents_of(std::move(setbacks), finder.history().notes());
  add_commits(incidents);
  add_incidents(overview, std::move(incidents));
  write_derived_file(out / "badge.svg", badge_svg(overview));
  write_data("overview", overview_json(overview));
  for (const auto& [name, content] : site_files()) write_derived_file(out / name, content);
  print(fmt::format("wrote {}\n", (out / "index.html").string()));
  return kPassed;
}

}  // namespace

void add_dashboard_command(Options& program) {
  auto [options, values] =
      program.command("dashboard", "Write a static site from the history",
                      "kernelgate dashboard --db kernelgate.db --out site", write_dashboard);
  declare(options, values.finder);
  options.option("--out DIR", values.out, "Where the site goes");
}

}  // namespace kernelgate
