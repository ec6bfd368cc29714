#include "jobs/base_side.h"

#include "config/load.h"
#include "jobs/base_commit.h"
#include "jobs/console.h"
#include "runner/base/rebuild.h"
#include "store/baselines.h"
#include "util/parsing/regex.h"
#include "util/text.h"

namespace kernelgate {
namespace {

constexpr std::string_view kOverwritten =
    "a program of the change was replaced while base.build ran. Build the change again, and have "
    "base.build write only below {root}";

/// Whether the checkout has code that its commit lacks.
bool has_own_work(const Repository& repository) {
  const fs::path folder = repository.top() / repository.prefix();
  return repository.dirty() ||
         std::ranges::any_of(repository.untracked(),
                             [&](const fs::path& file) { return is_code(folder / file); });
}

bool was_replaced(const FileChange& stamp) {
  // pip writes a console script anew, but the script holds none of the project's code.
  return last_change_of(stamp.file).time_ns != stamp.time_ns &&
         !is_python_environment(stamp.file.parent_path().parent_path());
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
      workloads_(plan.workloads),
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
    std::string refusal = "this folder is not in a git repository with a commit";
    if (!repository && !Repository::at(fs::current_path(), &refusal)) throw Error("{}", refusal);
    const BaseCommit found = only_for_history
                                 ? fork_point(repository.value(), "").value_or(BaseCommit{})
                                 : find_base(repository.value(), options.ref, settings_.ref, event);
    commit_ = found.commit;
    if (!found.note.empty()) notes_.push_back(found.note);
  } catch (const UnreachableBase& error) {
    fault_ = error.what();
    unreachable_ = true;
  } catch (const Error& error) {
    if (options.ref) throw Error("--base-ref {}: {}", *options.ref, error.what());
    fault_ = error.what();
  }
}

std::string BaseSide::nearest_commit() const {
  if (!commit_.empty()) return commit_;
  try {
    return fork_point(*repository_, "").value_or(BaseCommit{repository_->head()}).commit;
  } catch (const Error&) {
    return repository_->head();
  }
}

std::vector<std::string> BaseSide::ancestry() const {
  if (!repository_) return {};
  return repository_->ancestry(commit_.empty() ? repository_->head() : commit_);
}

std::optional<std::string> BaseSide::same_source() const {
  if (dir_ == fs::current_path())
    return "the base is the same code as the change: --base-dir is this very folder. Name a "
           "checkout of the base";
  if (!repository_ || commit_ != repository_->head() || has_own_work(*repository_))
    return std::nullopt;
  if (const auto own = dir_.empty() ? std::nullopt : Repository::at(dir_);
      own && has_own_work(*own))
    return std::nullopt;
  return fmt::format(
      "the base is the same code as the change: both are commit {} with no edits. {}",
      short_commit(commit_),
      dir_.empty()
          ? "Name an earlier commit, as with --base-ref HEAD~1"
          : "Check the base out in --base-dir, or let base.identity tell the builds apart");
}

bool BaseSide::has_same_identity(Runner& runner) const {
  const auto identity = [&](Side side) {
    const Output output = run_for_output(runner.guard().command_like(
        workloads_.empty() ? Workload{} : workloads_.front(), settings_.identity, side));
    if (!output.exit.ok())
      throw Error("base.identity {} on the {} side: {}", output.exit.description, name_of(side),
                  last_lines(output.errors, 1));
    return output.text;
  };
  return identity(Side::Base) == identity(Side::New);
}

std::optional<std::string> BaseSide::same_build(JobContext& context) {
  if (checkout_ && !settings_.build.empty()) {
    if (auto fault = context.refuse_imports_from(bases_folder(), workloads_)) return fault;
    if (const auto harm = context.runner().guard().foreign_import(workloads_, bases_folder(), true))
      notes_.push_back(fmt::format("⚠️ {}.", *harm));
  }
  if (settings_.identity.empty()) return same_source();
  if (!has_same_identity(context.runner())) return std::nullopt;
  return "the base ran the new code: base.identity prints the same on both sides. Make the "
         "commands and env find the build through {root}";
}

BaseBuild BaseSide::provide(JobContext& context) {
  if (!wanted_) return {};
  if (unreachable_) return {BaseBuild::State::Unavailable, "", fault_};
  // One commit can be built or run in two ways, which base.identity then has to tell apart.
  const bool may_differ = !dir_.empty() || (!settings_.env.empty() && !settings_.identity.empty());
  if (const auto same = may_differ ? std::nullopt : same_source())
    return {BaseBuild::State::SameCode, commit_, *same};
  const bool has_build_step = dir_.empty() && !settings_.build.empty();
  try {
    bool overwritten = false;
    if (!dir_.empty()) {
      context.runner().invocations().set_base(dir_);
    } else if (repository_ && !commit_.empty()) {
      const auto programs = program_stamps(context.runner().invocations(), workloads_);
      checkout_.emplace(*repository_, commit_, settings_, workloads_, context.runner(),
                        context.out() / "base-build.log", tell);
      overwritten = std::ranges::any_of(programs, was_replaced);
    } else {
      throw Error("{}", fault_);
    }
    provided_ = true;
    auto same = same_build(context);
    if (overwritten && !same) context.runner().give_up(same.emplace(kOverwritten));
    return {same ? BaseBuild::State::SameCode : BaseBuild::State::Ready, commit_, same.value_or(""),
            has_build_step};
  } catch (const std::runtime_error& error) {
    if (interrupted()) return {BaseBuild::State::Interrupted};
    const auto note = fmt::format("There is no base build: {}", error.what());
    tell(note);
    return {commit_.empty() ? BaseBuild::State::Absent : BaseBuild::State::Failed, "", note,
            has_build_step};
  }
}

std::optional<std::string> BaseSide::stale_build_warning(const fs::path& built) const {
  static const Regex kCompiled(R"(\.(c|cc|cpp|cxx|cu|hip|h|hpp|cuh|rs|go|f90)\z)");
  if (!repository_ || commit_.empty()) return std::nullopt;
  std::error_code absent;
  for (const fs::path& file : repository_->changed_since(commit_)) {
    if (kCompiled.found_in(file.string()) &&
        fs::last_write_time(file, absent) > fs::last_write_time(built, absent) &&
        !repository_->tracks(built))
      return fmt::format(
          "⚠️ `{}` is older than `{}`, which this change edits. Was the program built again?",
          built.string(), file.string());
  }
  return std::nullopt;
}

std::optional<std::string> BaseSide::stale_program_warning(Runner& runner) const {
  if (!repository_ || commit_.empty()) return std::nullopt;
  std::set<fs::path> seen;
  for (const Workload& workload : workloads_) {
    const Invocation now = runner.invocations().local(workload.command, Side::New, &workload);
    const fs::path program = find_program(now.arguments.front(), now.directory, now.environment)
                                 .value_or("")
                                 .lexically_normal()
                                 .lexically_relative(now.directory);
    if (program.empty() || *program.begin() == ".." || !seen.insert(program).second ||
        is_python_environment(program.parent_path().parent_path()))
      continue;
    if (auto warning = stale_build_warning(program)) return warning;
  }
  return std::nullopt;
}

std::vector<std::string> BaseSide::notes(JobContext& context) const {
  std::vector<std::string> notes = notes_;
  std::ranges::copy(context.runner().guard().notes(), std::back_inserter(notes));
  if (auto warning = stale_program_warning(context.runner())) notes.push_back(std::move(*warning));
  return notes;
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
    Suite suite = parse_other_suite(*text, options.config_path(), vars_, options.settings);
    if (options.profiler) override_profiler(suite, *options.profiler);
    return suite;
  } catch (const Error& error) {
    tell(fmt::format("warning: the base's suite is not compared with this one: {}", error.what()));
    return std::nullopt;
  }
}

}  // namespace kernelgate
