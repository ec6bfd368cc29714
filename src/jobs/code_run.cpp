#include "jobs/code_run.h"

#include <future>

#include "code/read_code.h"
#include "config/load.h"
#include "gate/code/code_gate.h"
#include "runner/output/code_reader.h"
#include "runner/process/environment.h"
#include "util/parsing/dates.h"
#include "util/text.h"

namespace kernelgate {
namespace {

void keep_archs(BuiltCode& code, const std::vector<std::string>& globs) {
  if (globs.empty()) return;
  std::erase_if(code.kernels, [&](const KernelCode& kernel) {
    return std::ranges::none_of(globs, [&](const std::string& glob) {
      return glob_matches(glob, kernel.arch) || glob_matches(glob, processor_of(kernel.arch));
    });
  });
}

BuiltCode read_change(const std::vector<fs::path>& paths, const std::vector<std::string>& globs) {
  BuiltCode code = read_code(paths);
  std::set<std::string> archs;
  for (const KernelCode& kernel : code.kernels)
    archs.insert({kernel.arch, processor_of(kernel.arch)});
  for (const std::string& glob : globs) {
    if (std::ranges::none_of(archs, [&](const auto& arch) { return glob_matches(glob, arch); }))
      throw Error("--arch {}: the new build has no such code; {}", glob,
                  spelling_hint(glob, {archs.begin(), archs.end()}));
  }
  keep_archs(code, globs);
  return code;
}

Report compare_named_sides(const CodeOptions& options, const Suite& suite) {
  auto reading = std::async([&] { return read_code({options.paths.front()}); });
  const BuiltCode now = read_change({options.paths.back()}, options.archs);
  BuiltCode base = reading.get();
  keep_archs(base, options.archs);
  Report report = compare_code(base, now, suite);
  report.notes.push_back(fmt::format("Old is {}, and new is {}.", backticked(options.paths.front()),
                                     backticked(options.paths.back())));
  return report;
}

/// A path within the current folder as a relative one, and any other as it is.
fs::path from_here(const fs::path& path) {
  const fs::path whole = fs::absolute(path).lexically_normal();
  return is_within(whole, fs::current_path()) ? whole.lexically_relative(fs::current_path()) : path;
}

std::set<fs::path> files_of(const BuiltCode& code) {
  std::set<std::string_view> spelled;
  for (const KernelCode& kernel : code.kernels) spelled.insert(kernel.file);
  std::set<fs::path> files;
  for (const fs::path file : spelled) files.insert(fs::canonical(file));
  return files;
}

/// The workloads that name files, or one that stands for the operands.
std::vector<Workload> workloads_with_code(const CodeOptions& options, const Suite& suite) {
  if (!options.paths.empty()) {
    std::vector<Workload> operands(1);
    std::vector<std::string> paths;
    for (const std::string& path : options.paths) paths.push_back(from_here(path));
    operands.front().code = literal_command(paths).words;
    return operands;
  }
  std::vector<Workload> named = suite.workloads;
  std::erase_if(named, [](const Workload& workload) { return workload.code.empty(); });
  return named;
}

/// A check of this checkout's built files against those of its base.
class CodeRun {
 public:
  CodeRun(const CodeOptions& options, Suite suite)
      : options_(options),
        plan_(plan_for_building(std::move(suite))),
        base_(options.base, plan_, repository_, event_),
        workloads_(workloads_with_code(options, plan_.suite)) {
    if (workloads_.empty())
      throw Error(
          "code needs two builds, BASE NEW; or a base, and the built files as operands or "
          "under `code` in the suite");
    if (!base_.wanted())
      throw Error("code needs two builds, BASE NEW; or a base, by --base-ref or --base-dir");
    if (options.rules_from_base && !earlier_ && options.job.has_suite() && base_.commit().empty())
      throw Error("--rules-from-base: the base's suite is not known; give --base-ref");
    if (options.rules_from_base) plan_.suite.policy = earlier_.value_or(Suite{}).policy;
  }

  Report run() {
    JobContext context(options_.job, plan_);
    // The change is read first, in case the base's build writes where it should not.
    Report report = compare_with_base(
        read_change(paths_of(workloads_, context, Side::New), options_.archs), context);
    report.origin.date = format_date(std::time(nullptr));
    if (repository_) {
      report.origin.commit = repository_->head();
      report.origin.dirty = repository_->dirty();
    }
    for (WorkloadResult& row : report.workloads) row.compared_with = base_.commit();
    std::ranges::copy(base_.notes(context), std::back_inserter(report.notes));
    return report;
  }

 private:
  /// Nothing is executed, so the suite's `setup`, which may need a GPU, does not run.
  [[nodiscard]] Plan plan_for_building(Suite suite) const {
    suite.setup = suite.teardown = {};
    if (options_.build) suite.base.build = literal_script(*options_.build);
    Target target = select_target(suite, options_.job.target.value_or("cpu"), "");
    return {std::move(suite), std::move(target)};
  }

  static std::vector<fs::path> paths_of(const std::vector<Workload>& workloads, JobContext& context,
                                        Side side) {
    std::set<fs::path> paths;
    for (const Workload& workload : workloads) {
      for (const fs::path& path : code_paths(context.runner().invocations(), workload, side))
        paths.insert(from_here(path));
    }
    return {paths.begin(), paths.end()};
  }

  /// The base's own suite knows where the base has its files, which the change may have moved.
  BuiltCode read_base(const std::set<fs::path>& new_files, JobContext& context) const {
    const auto own = earlier_ ? workloads_with_code(options_, *earlier_) : workloads_;
    BuiltCode code = read_code(paths_of(own.empty() ? workloads_ : own, context, Side::Base));
    keep_archs(code, options_.archs);
    if (files_of(code) == new_files)
      throw Error("both sides have the same files, such as {}. Name files within the checkout",
                  new_files.begin()->string());
    return code;
  }

  Report compare_with_base(const BuiltCode& now, JobContext& context) {
    const auto files = files_of(now);
    const auto stale = base_.stale_build_warning(from_here(std::ranges::max(
        files, {}, [](const fs::path& file) { return fs::last_write_time(file); })));
    const BaseBuild build = base_.provide(context);
    if (build.state != BaseBuild::State::Ready)
      return uncompared_code(now, build.note.empty() ? "the job was interrupted" : build.note);
    BuiltCode base;
    try {
      base = read_base(files, context);
    } catch (const Error& error) {
      return uncompared_code(
          now, fmt::format("the base's code was not read: {}{}", error.what(),
                           build.has_build_step || !base_.dir().empty()
                               ? ""
                               : ". Give --build or base.build to have the base built"));
    }
    Report report = compare_code(base, now, plan_.suite, earlier_.value_or(Suite{}));
    report.notes.push_back(fmt::format("Old is {}.", base_.dir().empty()
                                                         ? "commit " + short_commit(base_.commit())
                                                         : backticked(*options_.base.dir)));
    if (stale) report.notes.push_back(*stale);
    return report;
  }

  const CodeOptions& options_;
  std::optional<Repository> repository_ = Repository::at(fs::current_path());
  ActionsEvent event_ = read_event(own_environment());
  Plan plan_;
  BaseSide base_;
  std::vector<Workload> workloads_;
  std::optional<Suite> earlier_ = base_.suite(options_.job);
};

}  // namespace

Report run_code(const CodeOptions& options) {
  const JobOptions& job = options.job;
  Suite suite = job.has_suite() ? load_suite(job.config_path(), job.settings) : Suite{};
  Report report = options.names_both_sides() ? compare_named_sides(options, suite)
                                             : CodeRun(options, std::move(suite)).run();
  const ActionsEvent event = read_event(own_environment());
  report.pull_request = event.pull_request;
  report.head_commit = event.head_commit;
  return report;
}

}  // namespace kernelgate
