#include "runner/setup/doctor.h"

#include "cli/actions.h"
#include "cli/flags.h"
#include "cli/output.h"
#include "cli/program.h"
#include "jobs/job_context.h"
#include "jobs/self_test.h"
#include "report/views/views.h"
#include "runner/process/environment.h"
#include "store/documents.h"

namespace kernelgate {
namespace {

struct DoctorOptions {
  JobOptions job;
  OutputFormat format = OutputFormat::Text;
  bool self_test = false;
};

/// A missing token is only a warning: without a comment, the verdict and the job's summary still
/// stand.
DoctorFinding examine_token() {
  const std::string repository = environment_value("GITHUB_REPOSITORY");
  if (repository.empty())
    return {"token", Health::Ok, "not tried, since GITHUB_REPOSITORY is not set"};
  if (github_token().empty()) {
    return {"token", Health::Warning, "there is no token, so `comment` cannot post",
            "Give the step GITHUB_TOKEN: ${{ github.token }}"};
  }
  try {
    const HttpResponse response =
        connect_to_github({}, 0).call("GET", fmt::format("/repos/{}/pulls?per_page=1", repository));
    if (!response.ok()) GitHubApi::fail("read the pull requests", response);
    return {"token", Health::Ok,
            "the token can read the pull requests; commenting also needs pull-requests: write"};
  } catch (const Error& error) {
    return {"token", Health::Warning, error.what(),
            "Check the token, its permissions, GITHUB_API_URL and any proxy"};
  }
}

int run_doctor(const DoctorOptions& options) {
  const JobOptions& job = options.job;
  const Plan plan = job.has_suite() && !options.self_test
                        ? load_plan(job)
                        : Plan{.target = select_target({}, job.target, detected_arch())};
  const fs::path out = fs::is_directory(job.out) ? job.out : ".";
  Runner runner({{fs::current_path(), plan.suite.vars, plan.target}, out});
  DoctorReport report = examine_runner(plan.suite, plan.workloads, plan.target, runner);
  if (options.self_test) {
    report.insert(report.begin(), {"kernelgate", Health::Ok, KERNELGATE_VERSION});
    add_self_test(report, runner.work());
  } else {
    report.push_back(examine_token());
  }
  print(options.format == OutputFormat::Json ? doctor_json(report)
                                             : render(doctor_document(report), options.format));
  return std::ranges::count(report, Health::Problem, &DoctorFinding::health) > 0 ? kInconclusive
                                                                                 : kPassed;
}

}  // namespace

void add_doctor_command(Options& program) {
  auto [options, values] = program.command(
      "doctor", "Check that this runner can measure, and say what to fix",
      "kernelgate doctor --target mi300x\nkernelgate doctor --self-test --format markdown",
      run_doctor);
  declare(options, static_cast<SuiteOptions&>(values.job));
  options.option("--out DIR", values.job.out, "Where results would go");
  options.flag("--self-test", values.self_test,
               "Gate a known GPU workload, unchanged and then slowed, in place of the suite");
  declare_format(options, values.format);
}

}  // namespace kernelgate
