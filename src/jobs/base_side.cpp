#include "jobs/base_side.h"

#include "config/load.h"
#include "jobs/console.h"
#include "runner/git/wrong_build.h"
#include "store/baselines.h"
#include "util/text.h"

namespace kernelgate {
namespace {

/// The base that the Actions event implies, if it implies one.
std::optional<std::string> base_of_event(const Repository& repository, const ActionsEvent& event) {
  const auto parents = repository.parents(repository.head());
  const bool test_merge =
      event.pull_request && parents.size() == 2 && repository.head() != event.head_commit;
  if (test_merge) return parents[0];
  // A forced push can name a commit that is gone.
  if (!event.base_commit.empty() && repository.fetch(event.base_commit)) return event.base_commit;
  if (!event.base_branch.empty()) return repository.merge_base(event.base_branch);
  if (!event.name.empty() && !parents.empty()) return parents[0];
  return std::nullopt;
}

/// Where the work left the main branch, if that is known.
std::optional<std::string> fork_point(const Repository& repository, const std::string& configured) {
  if (!configured.empty()) return repository.merge_base(configured);
  for (const char* ref : {"origin/HEAD", "main", "master", "origin/main"}) {
    if (repository.resolve(ref)) return repository.merge_base(ref);
  }
  return std::nullopt;
}

/// On the main branch with nothing uncommitted, the last commit is the change.
std::string base_of_branch(const Repository& repository, const std::string& configured) {
  const auto base = fork_point(repository, configured);
  if (!base) throw Error("the main branch is not known; name it with --base-ref or base.ref");
  const auto parents = repository.parents(*base);
  return base != repository.head() || repository.dirty() || parents.empty() ? *base : parents[0];
}

std::string find_base(const Repository& repository, const std::optional<std::string>& ref,
                      const std::string& configured, const ActionsEvent& event) {
  const bool names_event_base =
      ref && !event.base_branch.empty() &&
      (*ref == event.base_branch || *ref == "origin/" + event.base_branch);
  if (ref && !names_event_base) return repository.merge_base(*ref);
  const auto implied = base_of_event(repository, event);
  std::string commit = implied ? *implied : base_of_branch(repository, configured);
  if (!repository.fetch(commit))
    throw Error(
        "the base commit {} is not in this clone and cannot be fetched; check out with "
        "fetch-depth: 2",
        commit.substr(0, 12));
  return commit;
}

/// An absolute path into this checkout leads to the base's own file.
fs::path in_base(const fs::path& base, const fs::path& path) {
  const fs::path relative = path.is_absolute() ? fs::proximate(path) : path;
  return path.is_absolute() && *relative.begin() == ".." ? path : base / relative;
}

}  // namespace

BaseSide::BaseSide(const BaseOptions& options, const Plan& plan,
                   const std::optional<Repository>& repository, const ActionsEvent& event)
    : settings_(plan.suite.base),
      vars_(plan.suite.vars),
      identity_scope_(plan.workloads.empty() ? Workload{} : plan.workloads.front()),
      repository_(repository),
      wanted_(options.dir || options.ref || !settings_.build.empty() || !settings_.ref.empty()) {
  if (options.dir && options.ref) throw Error("give --base-dir or --base-ref, not both");
  if (options.dir) {
    if (!fs::is_directory(*options.dir)) throw Error("--base-dir {}: no such folder", *options.dir);
    dir_ = fs::canonical(*options.dir);
    // A plain folder inside this checkout is not at this checkout's commit.
    const auto own = Repository::at(dir_);
    if (own && (!repository || own->prefix() == repository->prefix())) commit_ = own->head();
    return;
  }
  const bool only_for_history = !wanted_ && event.name.empty();
  if (!wanted_ && !event.pull_request && !options.database) return;
  try {
    if (!repository) throw Error("this folder is not in a git repository with a commit");
    commit_ = only_for_history ? fork_point(*repository, "").value_or("")
                               : find_base(*repository, options.ref, settings_.ref, event);
  } catch (const Error& error) {
    if (options.ref) throw Error("--base-ref {}: {}", *options.ref, error.what());
    fault_ = error.what();
  }
}

std::vector<std::string> BaseSide::ancestry() const {
  if (!repository_) return {};
  return repository_->ancestry(commit_.empty() ? repository_->head() : commit_);
}

bool BaseSide::runs_new_code(Runner& runner) const {
  if (settings_.identity.empty()) return false;
  const auto identity = [&](Side side) {
    const Output output =
        run_for_output(runner.invocations().local(settings_.identity, side, &identity_scope_));
    if (!output.exit.ok())
      throw Error("base.identity {} on the {} side: {}", output.exit.description, name_of(side),
                  last_lines(output.errors, 1));
    return output.text;
  };
  return identity(Side::Base) == identity(Side::New);
}

BaseBuild BaseSide::provide(JobContext& context) {
  if (!wanted_) return {};
  try {
    if (!dir_.empty()) {
      context.runner().invocations().set_base(dir_);
    } else if (repository_ && !commit_.empty()) {
      checkout_.emplace(*repository_, commit_, settings_, vars_, context.runner(),
                        context.out() / "base-build.log", tell);
    } else {
      throw Error("{}", fault_);
    }
    provided_ = true;
    return {runs_new_code(context.runner()) ? BaseBuild::State::SameCode : BaseBuild::State::Ready,
            commit_};
  } catch (const std::runtime_error& error) {
    if (interrupted()) return {BaseBuild::State::Interrupted};
    const auto note = fmt::format("There is no base build: {}", error.what());
    tell(note);
    return {BaseBuild::State::Absent, "", note};
  }
}

std::vector<std::string> BaseSide::warnings(const std::vector<Workload>& workloads,
                                            JobContext& context) const {
  const InvocationBuilder& invocations = context.runner().invocations();
  const auto edited = repository_ && !commit_.empty() ? repository_->changed_since(commit_)
                                                      : std::vector<fs::path>{};
  std::vector<std::string> found;
  const auto first_of = [&](const auto& warning_for) {
    for (const Workload& workload : workloads) {
      if (auto warning = warning_for(workload)) return found.push_back(std::move(*warning));
    }
  };
  if (provided_)
    first_of([&](const Workload& workload) { return shared_code_warning(invocations, workload); });
  if (repository_)
    first_of([&](const Workload& workload) {
      return stale_build_warning(invocations, workload, *repository_, edited);
    });
  return found;
}

std::optional<std::string> BaseSide::file(const fs::path& path) const {
  if (!dir_.empty()) return text_on_disk(in_base(dir_, path));
  if (!repository_ || commit_.empty()) return std::nullopt;
  if (auto text = repository_->file_at(commit_, path)) return text;
  // What git does not track is no part of the change.
  return repository_->tracks(path) ? std::nullopt : text_on_disk(path);
}

std::optional<Baselines> BaseSide::baselines(const fs::path& folder, const Plan& plan) const {
  if (dir_.empty() ? commit_.empty() : !fs::is_directory(in_base(dir_, folder)))
    return std::nullopt;
  try {
    return load_baselines(folder, plan.target.name, plan.workloads,
                          [this](const fs::path& path) { return file(path); });
  } catch (const Error& error) {  // The change may be what repairs them.
    tell(
        fmt::format("warning: the base's baselines are not compared with these: {}", error.what()));
    return std::nullopt;
  }
}

std::optional<Suite> BaseSide::suite(const SuiteOptions& options) const {
  const auto text = file(options.config_path());
  if (!text) return std::nullopt;
  try {
    return parse_other_suite(*text, options.config_path(), vars_);
  } catch (const Error& error) {
    tell(fmt::format("warning: the base's suite is not compared with this one: {}", error.what()));
    return std::nullopt;
  }
}

}  // namespace kernelgate
