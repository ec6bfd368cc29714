#include "jobs/job_context.h"

#include <ctime>
#include <random>
#include "jobs/acceptances.h"

#include "github/event.h"
#include "jobs/console.h"
#include "runner/git/base_checkout.h"
#include "runner/process/environment.h"
#include "util/parsing/dates.h"
#include "util/secrets.h"

namespace kernelgate {

namespace {

std::optional<Repository> repository_or_warning() {
  std::string fault;
  auto repository = Repository::at(fs::current_path(), &fault);
  if (!fault.empty()) tell("warning: this checkout's commit is not known: " + fault);
  return repository;
}

}  // namespace

Checkout current_checkout(const std::optional<Repository>& repository, const fs::path& out) {
  const fs::path results = fs::weakly_canonical(fs::absolute(out));
  Checkout checkout{.root = fs::current_path(),
                    .foreign = {bases_folder(), results / "logs", results / "captures"}};
  if (repository && is_within(checkout.root, repository->top())) checkout.top = repository->top();
  return checkout;
}

JobContext::JobContext(const JobOptions& options, const Plan& plan)
    : out_(options.out),
      seed_(options.seed ? static_cast<uint32_t>(*options.seed)
                         : std::random_device()() % INT32_MAX),
      repository_(repository_or_warning()),
      runner_({{fs::current_path(), plan.suite.vars, plan.target, plan.suite.base.env,
                plan.only_gpu, current_checkout(repository_, out())},
               out(),
               plan.workloads,
               plan.suite.policy.budget.gpu_wait_s,
               options.verbose,
               options.keep_captures,
               tell}),
      hooks_(plan.suite, runner_, out(), tell) {
  // The build of an earlier job's base may have taken over the Python environment.
  if (is_present(bases_folder())) refuse_imports_from(bases_folder(), plan.workloads);
}

std::optional<std::string> JobContext::refuse_imports_from(const fs::path& folder,
                                                           const std::vector<Workload>& workloads) {
  auto fault = runner_.guard().foreign_import(workloads, folder);
  if (fault) runner_.give_up(*fault);
  return fault;
}

Job JobContext::job(const Plan& plan) {
  Job job{plan.workloads, plan.suite.control, plan.suite.policy, plan.suite.vars,
          runner_.machine(plan.workloads)};
  job.seed = seed_;
  job.origin.date = format_date(std::time(nullptr));
  if (repository_) {
    job.origin.commit = repository_->head();
    job.origin.dirty = repository_->dirty();
  }
  declare_public(job.origin.commit + "\n" + job.origin.target);
  return job;
}

RunContext JobContext::run_context() const {
  const ActionsEvent event = read_event(own_environment());
  RunContext context{.pull_request = event.pull_request || event.name.starts_with("pull_request") ||
                                     event.name == "merge_group",
                     .repository = event.repository_url,
                     .runner = environment_value("RUNNER_NAME"),
                     .driver = driver_version(sysfs_root())};
  if (!repository_) return context;
  context.commit_date = repository_->show(repository_->head(), "%cI");
  context.subject = repository_->show(repository_->head(), "%s");
  context.acceptances = recent_acceptances(*repository_);
  if (context.repository.empty()) context.repository = repository_->web_address();
  return context;
}

Execute JobContext::executor(Progress& progress) {
  return [this, &progress](const Request& request) {
    progress.starting(request);
    Sample sample = runner_.execute(request);
    progress.finished(request, sample);
    return sample;
  };
}

}  // namespace kernelgate
