#include <cmath>
#include <memory>

#include "cli/output.h"
#include "cli/program.h"
#include "cli/session.h"
#include "gate/check/bisection.h"
#include "gate/rules.h"
#include "report/views/history_view.h"
#include "runner/git/base_checkout.h"
#include "store/documents.h"
#include "store/json/history_json.h"
#include "util/parsing/numbers.h"
#include "util/text.h"

namespace kernelgate {
namespace {

struct BisectOptions {
  JobOptions context;
  std::string good;
  std::string bad;
  std::optional<std::string> kernel;
  std::optional<std::string> tolerance;
  std::optional<std::string> build;
  bool resume = false;
  std::string format = "text";

  [[nodiscard]] std::string kernel_glob() const { return "*" + kernel.value_or("") + "*"; }
};

/// One workload, judged by what the options ask about and nothing else.
Plan bisection_plan(const BisectOptions& options) {
  constexpr double kAnySlowdown = 1e6;
  Plan plan = load_plan(options.context);
  if (plan.workloads.size() != 1)
    throw Error("bisect follows one workload, not {}; choose it with --only",
                plan.workloads.size());
  if (options.build) plan.suite.base.build = literal_script(*options.build);

  plan.suite.control.reset();
  Workload& workload = plan.workloads.front();
  workload.accuracy.reset();
  workload.gate = true;

  auto tolerance = parse_percent(options.tolerance.value_or(""));
  if (options.tolerance && tolerance.value_or(0) <= 0)
    throw Error("--tolerance {}: expected a percentage such as 1%", *options.tolerance);
  auto& rules = plan.suite.policy.tolerances;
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

/// Builds commits and checks them against the good one. Each report is kept, for resuming.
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
                                shell_line(options.context.settings)}));
    if (!options.resume) fs::remove_all(folder_);
    fs::create_directories(folder_);
  }

  std::optional<WorkloadResult> test(const std::string& commit) {
    const fs::path file = folder_ / (commit + ".json");
    if (!fs::exists(file)) {
      const Report report = report_on(commit);
      if (interrupted()) return std::nullopt;
      write_file(file, report_json(report));
    }
    const WorkloadResult result = read_report(file).workloads.at(0);
    tell(fmt::format("{}: {}", commit.substr(0, 7), name_of(result.status)));
    return result;
  }

 private:
  void build(std::optional<BaseCheckout>& checkout, const std::string& commit) {
    checkout.emplace(*context_.repository(), commit, plan_.suite.base, plan_.suite.vars,
                     context_.runner(), folder_ / (commit + ".log"), tell);
  }

  Report report_on(const std::string& commit) {
    std::optional<BaseCheckout> candidate;
    try {
      if (!good_build_) build(good_build_, good_);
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
    Progress progress(job_.workloads, {}, screening_purposes, 1);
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

int run_bisect(const BisectOptions& options) {
  const Plan plan = bisection_plan(options);
  JobContext context(options.context, plan);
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
  Bisection found =
      bisect(good, commits, [&](const std::string& commit) { return tester.test(commit); });
  for (auto& suspect : found.suspects) suspect.subject = repository->show(suspect.commit, "%s");
  const auto kernels =
      found.steps.empty() ? std::vector<KernelResult>{} : found.steps[0].result.kernels;
  if (options.kernel && !kernels.empty() &&
      std::ranges::none_of(kernels, [&](const KernelResult& kernel) {
        return glob_matches(options.kernel_glob(), kernel.name);
      }))
    throw Error("--kernel {}: the workload has no such kernel", *options.kernel);
  print(options.format == "json" ? bisection_json(found)
                                 : render(bisection_document(found), options.format));
  return found.suspects.size() == 1 ? kPassed : kInconclusive;
}

}  // namespace

void add_bisect_command(Options& program) {
  const auto values = std::make_shared<BisectOptions>();
  Options options = program.command("bisect", "Find the commit that slowed one workload or kernel",
                                    "kernelgate bisect v2.0 main --only resnet50/batch=64",
                                    [values] { return run_bisect(*values); });
  options.option("GOOD", values->good, "An older commit that is fast");
  options.option("BAD", values->bad, "A later one that is slow");
  values->context.declare(options);
  options.option("--kernel GLOB", values->kernel, "Judge by the kernels with this in their name");
  options.option("--tolerance PERCENT", values->tolerance,
                 "In place of the suite's; half the slowdown is a good choice");
  options.option("--build SCRIPT", values->build, "Builds a commit, in place of base.build");
  options.flag("--resume", values->resume, "Continue the interrupted search in --out");
  options.choice("--format NAME", values->format, {"text", "markdown", "json"}, "What to print");
}

}  // namespace kernelgate
