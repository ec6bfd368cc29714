#include "runner/setup/doctor.h"

#include <memory>

#include "cli/actions.h"
#include "cli/output.h"
#include "cli/program.h"
#include "cli/session.h"
#include "report/views/doctor_view.h"
#include "runner/process/environment.h"
#include "store/documents.h"

namespace kernelgate {
namespace {

struct DoctorOptions {
  JobOptions context;
  std::string format = "text";
};

/// Never a problem: without a comment, the verdict and the job's summary still stand.
DoctorFinding examine_token() {
  const std::string repository = environment_value("GITHUB_REPOSITORY");
  if (repository.empty())
    return {"token", Health::Ok, "not tried, since GITHUB_REPOSITORY is not set"};
  if (github_token().empty()) {
    return {"token", Health::Warning, "there is none, so `comment` cannot post",
            "Give the step GITHUB_TOKEN: ${{ github.token }}"};
  }
  try {
    const HttpResponse response =
        connect_to_github({}, 0).call("GET", fmt::format("/repos/{}/pulls?per_page=1", repository));
    if (!response.ok()) GitHubApi::fail("read the pull requests", response);
    return {"token", Health::Ok,
            "it can read the pull requests; commenting also needs pull-requests: write"};
  } catch (const Error& error) {
    return {"token", Health::Warning, error.what(),
            "Check the token, its permissions, GITHUB_API_URL and any proxy"};
  }
}

int run_doctor(const DoctorOptions& options) {
  const JobOptions& context = options.context;
  const Plan plan = context.has_suite()
                        ? load_plan(context)
                        : Plan{.target = select_target({}, context.target, detected_arch())};
  const fs::path out = fs::is_directory(context.out) ? context.out : ".";
  Runner runner({{fs::current_path(), plan.suite.vars, plan.target}, out});
  DoctorReport report = examine_runner(plan.suite, plan.workloads, plan.target, runner);
  report.push_back(examine_token());
  print(options.format == "json" ? doctor_json(report)
                                 : render(doctor_document(report), options.format));
  return std::ranges::count(report, Health::Problem, &DoctorFinding::health) > 0 ? kInconclusive
                                                                                 : kPassed;
}

}  // namespace

void add_doctor_command(Options& program) {
  const auto values = std::make_shared<DoctorOptions>();
  Options options = program.command(
      "doctor", "Check that this runner can measure, and say what to fix",
      "kernelgate doctor --target mi300x", [values] { return run_doctor(*values); });
  values->context.SuiteOptions::declare(options);
  options.option("--out DIR", values->context.out, "Where results would go");
  options.choice("--format NAME", values->format, {"text", "markdown", "json"}, "What to print");
}

}  // namespace kernelgate
