#include "jobs/base_commit.h"

namespace kernelgate {
namespace {

/// For an event that names no base: where the work left the main branch. Nothing on that branch
/// itself, or if it is not known.
std::optional<BaseCommit> start_of_branch(const Repository& repository, const ActionsEvent& event,
                                          const std::string& configured) {
  const std::string& main = configured.empty() ? event.default_branch : configured;
  if (event.on_default_branch &&
      (main == event.default_branch || main == "origin/" + event.default_branch))
    return std::nullopt;
  const auto start = fork_point(repository, main);
  return start && start->commit != repository.head() ? start : std::nullopt;
}

/// The base that the Actions event implies, if it implies one.
std::optional<BaseCommit> base_of_event(const Repository& repository, const ActionsEvent& event,
                                        const std::string& configured) {
  if (event.name.empty() && !event.pull_request && event.base_branch.empty()) return std::nullopt;
  const auto parents = repository.parents(repository.head());
  const bool test_merge =
      event.pull_request && parents.size() == 2 && repository.head() != event.head_commit;
  if (test_merge) return BaseCommit{parents[0]};
  if (event.forced && !parents.empty() && !repository.fetch(event.base_commit))
    return BaseCommit{parents[0],
                      "The commit before this forced push is gone, so the base is the parent of "
                      "the last commit."};
  if (!event.base_commit.empty()) return BaseCommit{event.base_commit};
  try {
    if (!event.base_branch.empty()) return fork_point(repository, event.base_branch);
    if (auto start = start_of_branch(repository, event, configured)) return start;
  } catch (const Error& error) {
    throw UnreachableBase("the branch's base is not known: {}", error.what());
  }
  if (!event.name.empty() && !parents.empty()) return BaseCommit{parents[0]};
  return std::nullopt;
}

/// On the main branch with nothing uncommitted, the last commit is the change.
BaseCommit base_of_branch(const Repository& repository, const std::string& configured) {
  const auto base = fork_point(repository, configured);
  if (!base) throw Error("the main branch is not known; name it with --base-ref or base.ref");
  const auto parents = repository.parents(base->commit);
  return base->commit != repository.head() || repository.dirty() || parents.empty()
             ? *base
             : BaseCommit{parents[0]};
}

}  // namespace

std::optional<BaseCommit> fork_point(const Repository& repository, const std::string& ref) {
  if (ref.empty()) {
    for (const char* main : {"origin/HEAD", "main", "master", "origin/main", "origin/master"}) {
      if (repository.resolve(main)) return fork_point(repository, main);
    }
    return std::nullopt;
  }
  BaseCommit local{repository.merge_base(ref)};
  const auto upstream = repository.upstream_of(ref);
  const auto later = upstream ? repository.common_ancestor(*upstream) : std::nullopt;
  if (!later || repository.commits_between(local.commit, *later).empty()) return local;
  return BaseCommit{*later, fmt::format("The local `{}` is behind `{}`, so the base is where this "
                                        "branch left `{}`.",
                                        ref, *upstream, *upstream)};
}

BaseCommit find_base(const Repository& repository, const std::optional<std::string>& ref,
                     const std::string& configured, const ActionsEvent& event) {
  const bool names_event_base =
      ref && !event.base_branch.empty() &&
      (*ref == event.base_branch || *ref == "origin/" + event.base_branch);
  if (ref && ref->empty()) throw Error("name a branch or a commit");
  if (ref && !names_event_base) return fork_point(repository, *ref).value();
  const auto implied = base_of_event(repository, event, configured);
  BaseCommit base = implied ? *implied : base_of_branch(repository, configured);
  std::string fault;
  if (repository.fetch(base.commit, &fault)) return base;
  const auto message = fmt::format(
      "the base commit {} is not in this clone and cannot be fetched ({}). Check out with "
      "fetch-depth: 0",
      base.commit.substr(0, 12), fault);
  if (implied) throw UnreachableBase("{}", message);
  throw Error("{}", message);
}

}  // namespace kernelgate
