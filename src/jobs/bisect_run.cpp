#include "jobs/bisect_run.h"

#include <cmath>

#include "gate/check/bisection.h"
#include "gate/rules.h"
#include "jobs/console.h"
#include "runner/git/base_checkout.h"
#include "store/documents.h"
#include "util/parsing/numbers.h"
#include "util/text.h"

namespace kernelgate {
namespace {

/// A plan of one workload, which is judged by what the options ask about and nothing else.
Plan bisection_plan(const BisectOptions& options) {
  constexpr double kAnySlowdown = 1e6;
  Plan plan = load_plan(options.job);
  if (plan.workloads.size() != 1)
    throw Error("bisect follows one workload, not {}; choose it with --only",
                plan.workloads.size());
  if (options.build) plan.suite.base.build = literal_script(*options.build);

  plan.suite.control.reset();
  Workload& workload = plan.workloads.front();
  if (options.sought == Sought::Accuracy && !workload.accuracy)
    throw Error("--find accuracy: {} has no accuracy check", workload.id);
  workload.gate = true;

  auto tolerance = parse_percent(options.tolerance.value_or(""));
  if (options.tolerance && tolerance.value_or(0) <= 0)
    throw Error("--tolerance {}: expected a percentage such as 1%", *options.tolerance);
  auto& rules = plan.suite.policy.tolerances;
  // No execution is spent on confirming a slowdown that is not sought.
  if (options.sought.value_or(Sought::Slowdown) != Sought::Slowdown) {
    rules.push_back({.rate = kAnySlowdown, .kernel = kAnySlowdown, .origin = "--find"});
    return plan;
  }
  if (!options.kernel) {
    if (tolerance) rules.push_back({.rate = tolerance, .origin = "--tolerance"});
    return plan;
  }
  if (workload.profiler == Profiler::None) throw Error("--kernel: {} has no profiler", workload.id);
  workload.counts.insert(workload.counts.end(), workload.metrics.begin(), workload.metrics.end());
  workload.metrics.clear();
  if (!tolerance)
    tolerance =
        Rules(plan.suite.policy, workload, plan.target.name).for_kernel(*options.kernel).slowdown;
  rules.push_back({.rate = kAnySlowdown,
                   .kernel = kAnySlowdown,
                   .no_more = std::vector<Growth>{},
                   .origin = "--kernel"});
  rules.push_back({.match = {.kernel = options.kernel_glob()},
                   .kernel = tolerance,
                   .impact = 0,
                   .ignore = false,
                   .origin = "--kernel"});
  return plan;
}

/// Builds commits and checks them against the good commit. Each report is kept, for resuming.
class CommitTester {
 public:
  CommitTester(const BisectOptions& options, const Plan& plan, JobContext& context,
               std::string good, size_t commits)
      : plan_(plan), context_(context), job_{context.job(plan)}, good_(std::move(good)) {
    job_.pairing.always = true;
    job_.checks_in_verdict = 1 + std::ceil(std::log2(commits));
    folder_ =
        context.out() / "bisect" /
        fingerprint(shell_line({good_, workloads_json(plan.workloads), plan.suite.base.build.text(),
                                options.kernel_glob(), options.tolerance.value_or(""),
                                options.sought ? name_of(*options.sought) : "",
                                shell_line(options.job.settings)}));
    if (!options.resume) fs::remove_all(folder_);
    fs::create_directories(folder_);
  }

  std::optional<WorkloadResult> test(const std::string& commit, bool with_accuracy) {
    if (!with_accuracy) job_.workloads.front().accuracy.reset();
    const fs::path file = folder_ / (commit + ".json");
    if (!fs::exists(file)) {
      const Report report = report_on(commit);
      if (interrupted()) return std::nullopt;
      write_file(file, report_json(report));
    }
    const WorkloadResult result = read_report(file).workloads.at(0);
    tell(fmt::format("{}: {}", short_commit(commit), name_of(result.status)));
    return result;
  }

 private:
  void build(std::optional<BaseCheckout>& checkout, const std::string& commit) {
    checkout.emplace(*context_.repository(), commit, plan_.suite.base, plan_.workloads,
                     context_.runner(), folder_ / (commit + ".log"), tell);
  }

  Report report_on(const std::string& commit) {
    std::optional<BaseCheckout> candidate;
    try {
      if (!good_build_) {
        build(good_build_, good_);
        context_.refuse_imports_from(bases_folder(), plan_.workloads);
      }
      build(candidate, commit);
    } catch (const Error& error) {
      if (!good_build_ && !interrupted())
        throw Error("the good commit does not build: {}", error.what());
      return {.workloads = {
                  {.id = plan_.workloads[0].id, .status = Status::Error, .reason = error.what()}}};
    }
    context_.runner().invocations().set_base(good_build_->root());
    context_.runner().invocations().set_built_new(candidate->root());
    context_.runner().forget_preparations();
    job_.origin.commit = commit;
    ++job_.seed;
    Progress progress(job_.workloads, {},
                      [](const Workload& workload) { return screening_purposes(workload).size(); });
    return check(job_, {context_.executor(progress),
                        [&] {
                          return BaseBuild{BaseBuild::State::Ready, good_};
                        }})
        .report;
  }

  const Plan& plan_;
  JobContext& context_;
  CheckJob job_;
  std::string good_;
  fs::path folder_;
  std::optional<BaseCheckout> good_build_;
};

}  // namespace

Bisection run_bisect(const BisectOptions& options) {
  const Plan plan = bisection_plan(options);
  JobContext context(options.job, plan);
  const auto& repository = context.repository();
  if (!repository) throw Error("this folder is not in a git repository with a commit");
  const auto resolve = [&](const std::string& ref) {
    const auto commit = repository->resolve(ref);
    if (!commit) throw Error("git knows no commit '{}'; check the name, or fetch it", ref);
    return *commit;
  };
  const std::string good = resolve(options.good);
  const auto commits = repository->commits_between(good, resolve(options.bad));
  if (commits.empty())
    throw Error("{} does not come before {}; give the older, faster commit first", options.good,
                options.bad);

  CommitTester tester(options, plan, context, good, commits.size());
  Bisection found = bisect(
      good, commits,
      [&](const std::string& commit, bool with_accuracy) {
        return tester.test(commit, with_accuracy);
      },
      options.sought);
  for (auto& suspect : found.suspects) suspect.subject = repository->show(suspect.commit, "%s");
  const auto kernels =
      found.steps.empty() ? std::vector<KernelResult>{} : found.steps[0].result.kernels;
  if (options.kernel && !kernels.empty() &&
      std::ranges::none_of(kernels, [&](const KernelResult& kernel) {
        return glob_matches(options.kernel_glob(), kernel.name);
      }))
    throw Error("--kernel {}: the workload has no such kernel", *options.kernel);
  return found;
}

}  // namespace kernelgate
