#include "jobs/job_context.h"

#include <unistd.h>

#include <ctime>
#include <random>

#include "github/event.h"
#include "jobs/console.h"
#include "runner/process/environment.h"
#include "util/parsing/dates.h"

namespace kernelgate {

fs::path prepare_out(const fs::path& out) {
  std::error_code error;
  if (fs::create_directories(out, error)) write_file(out / ".gitignore", "*\n");
  if (error || access(out.c_str(), W_OK) != 0)
    throw Error("--out {}: cannot write there: {}", out.string(),
                error ? error.message() : system_error_text());
  return fs::absolute(out);
}

JobContext::JobContext(const JobOptions& options, const Plan& plan)
    : out_(prepare_out(options.out)),
      seed_(options.seed ? static_cast<uint32_t>(*options.seed)
                         : std::random_device()() % INT32_MAX),
      repository_(Repository::at(fs::current_path())),
      runner_(
          {{fs::current_path(), plan.suite.vars, plan.target, plan.suite.base.env, plan.only_gpu},
           out_,
           plan.workloads,
           plan.suite.policy.budget.gpu_wait_s,
           options.verbose,
           options.keep_captures,
           tell}),
      hooks_(plan.suite, runner_, out_, tell) {}

Job JobContext::job(const Plan& plan) {
  Job job{plan.workloads, plan.suite.control, plan.suite.policy, plan.suite.vars,
          runner_.machine(plan.workloads)};
  job.seed = seed_;
  job.origin.date = format_date(std::time(nullptr));
  if (repository_) {
    job.origin.commit = repository_->head();
    job.origin.dirty = repository_->dirty();
  }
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
